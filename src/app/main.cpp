#include <CLI/CLI.hpp>
#include <iostream>

#include "app/commands.hpp"
#include "epiweave/errors.hpp"
#include "io/output_file.hpp"

namespace epiweave {
namespace {

using commands::Arguments;

/// Declares one subcommand. Most options only name a config key, which checks their values.
class Command {
 public:
  Command(CLI::App& program, Arguments& arguments, const char* name, const char* purpose,
          void (*action)(const Arguments&, Console&))
      : arguments_(arguments), app_(*program.add_subcommand(name, purpose)) {
    app_.callback([&arguments, action] {
      Console console;
      action(arguments, console);
    });
  }

  CLI::Option* key(const std::string& option, const char* name, const char* value,
                   const char* help) {
    const std::string origin = option.starts_with('-') ? option.substr(option.find(',') + 1) : "-i";
    const auto set = [&overrides = arguments_.overrides, name, origin](const std::string& given) {
      overrides.push_back({name, given, origin});
    };
    return app_.add_option_function<std::string>(option, set, help)->type_name(value);
  }

  void flag(const std::string& option, const char* name, const char* help,
            const char* value = "true") {
    app_.add_flag_callback(
        option,
        [&overrides = arguments_.overrides, name, option, value] {
          overrides.push_back({name, value, option});
        },
        help);
  }

  Command& reads_table(const std::string& option, const char* help) {
    key(option, "input.path", "FILE", help)->required();
    key("--format", "input.format", "F",
        "matrix, pairs, sga, sga2016 or hdf5, if it is not to be detected");
    key("--separator", "input.separator", "S",
        "tab, semicolon, comma or space, if it is not to be detected");
    key("--skip-lines", "input.skip_lines", "N", "Lines to pass over at the top");
    key("--sheet", "input.sheet", "NAME", "The sheet of an xlsx workbook");
    key("--duplicates", "input.duplicates", "HOW", "keep (default), mean or error");
    key("--max-p", "input.filters.max_p", "P",
        "SGA scores count only if their p-value is below this");
    return *this;
  }

  Command& reads_scores(const std::string& option = "-i,--input") {
    reads_table(option, "Interaction scores; - for standard input");
    flag("--transpose", "input.transpose", "Swap rows and columns");
    key("--absent", "input.absent", "AS", "What a pair that is not listed is: missing or zero");
    key("--min-measured", "input.filters.min_measured", "N", "Drop genes with fewer measurements");
    key("--min-measured-share", "input.filters.min_measured_share", "X",
        "Drop genes with a lower share of their cells measured");
    return *this;
  }

  Command& binarizes() {
    key("--above", "binarize.above", "X", "For binary measures, a score above this is a one");
    key("--below", "binarize.below", "Y",
        "And so is a score below this (default: the strongest 5%)");
    return *this;
  }

  Command& imputes() {
    key("--min-overlap", "impute.min_overlap", "N",
        "Columns that two profiles must share (default 10)");
    key("--above", "impute.strong.above", "X", "A score above this is strong (default 2)");
    key("--below", "impute.strong.below", "Y", "A score below this is strong (default -2.5)");
    key("--gaf", "annotations.gaf", "FILE", "GO annotations, for the regression method");
    key("--complexes", "annotations.complexes", "FILE", "Complexes, for the regression method");
    key("--seed", "seed", "N", "Chooses the folds (default 1)");
    return *this;
  }

  Command& computes() {
    key("--device", "device", "D", "auto (default), cpu, cpu:avx2, cpu:baseline, cuda or cuda:N");
    key("--threads", "threads", "N", "Default: all CPUs granted");
    key("--memory", "memory", "SIZE", "A budget such as 4GiB (default: 90% of what is granted)");
    return *this;
  }

  Command& takes_config() {
    app_.add_option("config", arguments_.file, "A YAML config, or a result file to run again")
        ->required()
        ->type_name("FILE");
    const auto set = [&overrides = arguments_.overrides](const std::vector<std::string>& settings) {
      for (const std::string& setting : settings) {
        const std::size_t equals = setting.find('=');
        if (equals == std::string::npos)
          throw InputError("--set needs KEY=VALUE, and got " + setting);
        overrides.push_back({setting.substr(0, equals), setting.substr(equals + 1), "--set", true});
      }
    };
    app_.add_option_function<std::vector<std::string>>("--set", set,
                                                       "Override a key, as in network.edges=5000")
        ->type_name("KEY=VALUE")
        ->allow_extra_args(false);
    app_.add_flag("--resume", arguments_.resume,
                  "Keep what an interrupted run finished (a sweep always does)");
    app_.add_flag("--dry-run", arguments_.dry_run, "Check, and print what would be run");
    app_.add_flag("--slurm", arguments_.slurm, "Submit to Slurm");
    return *this;
  }

  Command& writes(const char* value, const char* help, bool is_required = true) {
    app_.add_option("-o,--output", arguments_.output, help)
        ->type_name(value)
        ->required(is_required);
    return *this;
  }

  CLI::App* operator->() { return &app_; }

 private:
  Arguments& arguments_;
  CLI::App& app_;
};

void declare_network_commands(CLI::App& program, Arguments& arguments) {
  Command(program, arguments, "run", "Run a whole experiment from a config", commands::run)
      .takes_config()
      .computes();

  Command sweep(program, arguments, "sweep",
                "Run a grid of experiments: any key of the config may be a list", commands::sweep);
  sweep.takes_config().computes();
  sweep->add_option("--point", arguments.point, "Run only this point, from 1")
      ->check(CLI::PositiveNumber);
  sweep->add_flag("--gather", arguments.gather, "Only compare the points that are finished");

  Command similarity(program, arguments, "similarity", "Similarity matrices and their networks",
                     commands::similarity);
  similarity.reads_scores().writes("OUT.h5", "The result file").binarizes().computes();
  similarity.key("--transform", "transforms", "T[,T...]",
                 "one-square, two-squares, rows or columns");
  similarity.key("--measure", "measures", "M[,M...]",
                 "Default: braun-blanquet,maryland-bridge,ochiai,pearson");
  similarity.key("--edges", "network.edges", "N", "Edges of each network (default: 4.5 a gene)");
  similarity.key("--threshold", "network.threshold", "S",
                 "The least similarity of an edge, in place of --edges");
  similarity.key("--min-overlap", "similarity.min_overlap", "N",
                 "Columns that two profiles must share (default 10)");
  similarity.flag("--no-matrix", "similarity.store", "Store only statistics and networks", "false");

  Command modules(program, arguments, "modules", "Girvan-Newman modules of a network",
                  commands::modules);
  modules.reads_table("-i,--input", "An edge list: gene, gene, and perhaps a weight")
      .writes("OUT.h5", "The result file")
      .computes();
  modules.key("--min-size", "modules.min_size", "N", "Default 5");
  modules.key("--max-size", "modules.max_size", "N", "Default 50");
  modules.flag("--weighted", "modules.weighted", "Divide each edge's betweenness by its weight");
}

void declare_matrix_commands(CLI::App& program, Arguments& arguments) {
  Command impute(program, arguments, "impute", "Fill in missing scores", commands::impute);
  impute.reads_scores()
      .writes("FILE", "The completed matrix: text, or HDF5 for .h5 (default: standard output)",
              false)
      .imputes()
      .computes();
  impute->add_option("-r,--ranked", arguments.ranked, "Strong predictions, best supported first")
      ->type_name("FILE");
  impute.key("-k", "impute.k", "K", "Neighbours (default 50 for wnn), or components for bpca");
  impute.key("--method", "impute.method", "M",
             "wnn (default), knn, lls, bpca, regression, kernel (most accurate) or auto");
  impute.flag("--fill-diagonal", "impute.fill_diagonal",
              "Also fill the diagonal of a symmetric matrix");

  Command crossval(program, arguments, "crossval", "Estimate the accuracy of imputation",
                   commands::crossval);
  crossval.reads_scores().imputes().computes();
  crossval.key("--folds", "impute.folds", "N", "Default 10");
  crossval->add_option("--method", arguments.methods, "Methods to compare, or all")
      ->delimiter(',')
      ->type_name("M[,M...]");
  crossval->add_option("-k", arguments.ks, "Values of K to compare")
      ->delimiter(',')
      ->type_name("K[,K...]");

  Command cluster(program, arguments, "cluster",
                  "Average-linkage trees of rows and columns, for Java TreeView",
                  commands::cluster);
  cluster.reads_scores()
      .writes("PREFIX", "Of the .cdt, .gtr and .atr files")
      .binarizes()
      .computes();
  cluster.key("--measure", "measures", "M", "Default pearson");
  cluster.key("--min-overlap", "similarity.min_overlap", "N",
              "Columns that two profiles must share (default 10)");
}

void declare_other_commands(CLI::App& program, Arguments& arguments) {
  Command partners(program, arguments, "partners", "A gene's nearest profiles, and its modules",
                   commands::partners);
  partners->add_option("results", arguments.file, "A result file")->required()->type_name("FILE");
  partners->add_option("gene", arguments.gene, "A label, or a gene's name")->required();
  partners->add_option("--top", arguments.top, "Partners under each measure (default 20)")
      ->check(CLI::NonNegativeNumber);

  Command inspect(program, arguments, "inspect",
                  "Show what is read from a file, and what looks wrong", commands::inspect);
  inspect.reads_scores("file").binarizes().computes();
  inspect.key("--transform", "transforms", "T", "The transform to estimate a run for");

  Command simulate(program, arguments, "simulate",
                   "Write a made-up screen with planted modules and annotations",
                   commands::simulate);
  simulate.writes("FOLDER", "For the screen, its annotations and a config").computes();
  const auto choose = [&arguments](const std::string& name) {
    arguments.simulation.preset = name == "sga" ? Preset::sga : Preset::emap;
  };
  simulate->add_option_function<std::string>("--preset", choose, "Default sga")
      ->transform(CLI::IsMember({"sga", "emap"}, CLI::ignore_case));
  simulate
      ->add_option_function<std::size_t>(
          "--genes", [&arguments](std::size_t genes) { arguments.simulation.genes = genes; },
          "Default 4457 for sga, 754 for emap")
      ->check(CLI::Range(30, 99'999));
  simulate->add_option("--seed", arguments.simulation.seed, "Default 1");
}

int run_program(int argc, char** argv) {
  CLI::App program("Similarity networks, modules and imputation for genetic-interaction screens",
                   "epiweave");
  program.set_version_flag("--version", "epiweave " EPIWEAVE_VERSION);
  program.require_subcommand(1);
  Arguments arguments;
  declare_network_commands(program, arguments);
  declare_matrix_commands(program, arguments);
  declare_other_commands(program, arguments);
  OutputFile::clean_up_on_signals();
  try {
    program.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return program.exit(error) == 0 ? 0 : 2;
  }
  return 0;
}

}  // namespace
}  // namespace epiweave

int main(int argc, char** argv) {
  try {
    return epiweave::run_program(argc, argv);
  } catch (const epiweave::InputError& error) {
    std::cerr << "error: " << error.what() << '\n';
    return 2;
  } catch (const std::bad_alloc&) {
    std::cerr << "error: out of memory; set --memory to what is really free or, on a GPU, try "
                 "--device cpu\n";
  } catch (const std::exception& error) {
    std::cerr << "error: " << error.what() << '\n';
  }
  return 1;
}
