#include "app/commands.hpp"
#include "app/input_check.hpp"
#include "common/parallel.hpp"
#include "common/text.hpp"

namespace epiweave::commands {

void inspect(const Arguments& arguments, Console& console) {
  const Experiment experiment = read_experiment({}, arguments.overrides);
  Session session(experiment.resources, console);
  console.set_quiet(true);  // The notes are part of the output.
  const LoadedScreen loaded = session.read_screen(experiment, InputFile(experiment.input));
  Findings findings = check_input(loaded);

  const Transform transform = transforms_of(experiment, *loaded.screen).front();
  const Demand demand = demand_of(*loaded.screen, transform);
  findings.emplace_back("transform", name_of(transform));
  if (demand.held_bytes <= session.memory()) {
    const BinaryRule rule = binary_rule(experiment, *loaded.screen);
    findings.emplace_back(
        "ones", describe_ones(rule, count_ones(make_profiles(loaded.screen, transform), rule)));
  }

  constexpr double operations_per_second = 5e10;
  const std::size_t networks = experiment.measures.size();
  const std::size_t matrix = demand.genes * demand.genes * sizeof(float);
  const double operations =
      3 * demand.operations +
      static_cast<double>(networks) *
          girvan_newman_operations(demand.genes, EdgeRule{}.edge_count(demand.genes));
  const std::size_t least = session.overhead() + demand.held_bytes +
                            least_similarity_memory(demand.genes, demand.cells, pearson);
  findings.emplace_back("time", fmt::format("roughly {} for a default study on {} threads",
                                            duration_text(operations / operations_per_second /
                                                          static_cast<double>(thread_count())),
                                            thread_count()));
  findings.emplace_back("memory",
                        fmt::format("{} at full speed, {} at the least",
                                    size_text(least + matrix * networks / 2), size_text(least)));
  findings.emplace_back("disk", size_text(networks * matrix) + " of matrices");
  for (const auto& [name, finding] : findings) print(fmt::format("{:<10} {}\n", name, finding));
}

}  // namespace epiweave::commands
