#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <numbers>

#include "report/report.hpp"
#include "report/svg.hpp"

namespace epiweave::report {
namespace {

std::string distributions(std::span<const Analysis> analyses) {
  std::vector<Series> all;
  Axis x{"similarity", 0, 0.1};
  // Measures with no bound would squeeze the others into a line, so they set the range only if
  // alone.
  const auto is_bounded = [](const Analysis& a) {
    return a.statistics.maximum <= 1 && a.statistics.minimum >= -1;
  };
  const bool has_bounded = std::ranges::any_of(analyses, is_bounded);
  for (std::size_t a = 0; a < analyses.size(); ++a) {
    const Statistics& statistics = analyses[a].statistics;
    if (statistics.pairs == 0) continue;
    Series& series = all.emplace_back(Series{analyses[a].name, a});
    for (std::size_t i = 0; i < statistics.cdf_share.size(); ++i) {
      const Point before{statistics.cdf_similarity[i], i == 0 ? 0 : statistics.cdf_share[i - 1]};
      series.points.insert(series.points.end(), {before, {before.x, statistics.cdf_share[i]}});
      if (statistics.cdf_share[i] < 0.0005 || before.y > 0.9995 ||
          (has_bounded && !is_bounded(analyses[a])))
        continue;
      x.first = std::min(x.first, before.x);
      x.last = std::max(x.last, before.x);
    }
  }
  return line_chart("Cumulative distribution of similarity", x, {"share of pairs"}, all);
}

std::string bars(std::span<const Analysis> analyses) {
  using Count = double (*)(const Analysis&);
  const std::array<std::pair<const char*, Count>, 5> panels{{
      {"Genes in the network",
       [](const Analysis& a) { return static_cast<double>(genes_with_edges(a.network.graph)); }},
      {"Genes searched",
       [](const Analysis& a) { return static_cast<double>(a.clustering.pool.size()); }},
      {"Modules",
       [](const Analysis& a) { return static_cast<double>(a.clustering.modules.size()); }},
      {"Genes in modules",
       [](const Analysis& a) { return static_cast<double>(a.clustering.members().size()); }},
      {"BHI (black: shuffled)", [](const Analysis& a) { return a.evaluation.bhi; }},
  }};
  constexpr double left = 215;
  constexpr double panel_width = 175;
  const auto top_of = [](std::size_t row) { return 36 + 26 * static_cast<double>(row); };
  Svg svg(left + panel_width * panels.size(), top_of(analyses.size()) + 6, "Networks and modules");
  for (std::size_t a = 0; a < analyses.size(); ++a)
    svg.text({left - 10, top_of(a) + 14}, analyses[a].name, "end");
  for (double x = left; const auto& [title, count] : panels) {
    double most = 0;
    for (const Analysis& analysis : analyses) most = std::max(most, deviation(count(analysis), 0));
    if (most == 0) continue;
    svg.text({x, 22}, title, "start", R"(font-weight="bold")");
    const double scale = (panel_width - 55) / most;
    for (std::size_t a = 0; a < analyses.size(); ++a) {
      const double value = count(analyses[a]);
      if (!(value > 0)) continue;
      const bool is_bhi = count == panels.back().second;
      svg.rectangle({x, top_of(a)}, {value * scale, 19}, color(a));
      svg.text({x + value * scale + 5, top_of(a) + 14},
               fmt::format("{:.{}f}", value, is_bhi ? 2 : 0));
      if (is_bhi)
        svg.rectangle({x, top_of(a) + 6},
                      {deviation(analyses[a].evaluation.shuffled_bhi, 0) * scale, 7}, "#000");
    }
    x += panel_width;
  }
  return svg.finish();
}

std::string overlaps(std::span<const Analysis> analyses) {
  const auto count = static_cast<double>(analyses.size());
  const auto around = [&](std::size_t a, double radius) {
    const double angle = std::numbers::pi * (2 * static_cast<double>(a) / count - 0.5 + 1 / count);
    return Point{270 + radius * std::cos(angle), 222 + radius * std::sin(angle)};
  };
  double most_genes = 1;
  double strongest = 1;
  for (std::size_t a = 0; a < analyses.size(); ++a) {
    most_genes = std::max(most_genes, static_cast<double>(analyses[a].clustering.members().size()));
    for (std::size_t b = 0; b < a; ++b)
      strongest = std::max(strongest, -analyses[a].agreement[b].shared_log10_p);
  }
  const auto grey = [](double share) {
    return fmt::format("#{0:02x}{0:02x}{0:02x}", static_cast<int>(225 - 165 * share));
  };
  constexpr double ring = 125;
  const double largest = std::min(44.0, 330 / count);

  Svg svg(540, 460, "Genes that the clusterings share");
  svg.text({20, 20}, "Genes that the clusterings share", "start",
           R"(font-weight="bold" font-size="13")");
  for (std::size_t a = 0; a < analyses.size(); ++a) {
    for (std::size_t b = 0; b < a; ++b) {
      const Agreement& agreement = analyses[a].agreement[b];
      svg.line(around(a, ring), around(b, ring), grey(-agreement.shared_log10_p / strongest),
               0.7 * largest * static_cast<double>(agreement.shared_genes) / most_genes);
    }
  }
  for (std::size_t a = 0; a < analyses.size(); ++a) {
    const auto radius = [&](std::size_t genes) {
      return largest * std::sqrt(static_cast<double>(genes) / most_genes);
    };
    const std::size_t genes = analyses[a].clustering.members().size();
    const Point centre = around(a, ring);
    svg.circle(centre, radius(genes), color(a));
    svg.circle(centre, radius(analyses[a].evaluation.uncharacterized), "#fff");
    const Point label{around(a, ring + 45).x,
                      centre.y + (centre.y < 222 ? -radius(genes) - 20 : radius(genes) + 15)};
    svg.text(label, analyses[a].name, "middle");
    svg.text({label.x, label.y + 14}, fmt::format("{} genes", genes), "middle", R"(fill="#666")");
  }
  svg.text({20, 437},
           "Area: genes in modules. White: uncharacterised. Width of a band: shared genes.",
           "start", R"(fill="#666")");
  svg.text({20, 453},
           fmt::format("The darker a band, the lower its p-value, down to 1e-{:.0f}.", strongest),
           "start", R"(fill="#666")");
  return svg.finish();
}

}  // namespace

std::vector<Figure> figures(const Study& study) {
  std::vector<Figure> all{{"distributions", distributions(study.analyses)},
                          {"clusterings", bars(study.analyses)}};
  if (study.analyses.size() > 1) all.push_back({"overlaps", overlaps(study.analyses)});
  std::map<std::string, std::vector<Series>> by_standard;
  std::map<std::string, double> most_pairs;
  for (std::size_t a = 0; a < study.analyses.size(); ++a) {
    for (const auto& [standard, curve] : study.analyses[a].curves) {
      Series& series = by_standard[standard].emplace_back(Series{study.analyses[a].name, a});
      for (std::size_t i = 0; i < curve.precision.size(); ++i)
        series.points.push_back({curve.true_pairs[i], curve.precision[i]});
      most_pairs[standard] = std::max({most_pairs[standard], curve.positives, 10.0});
    }
  }
  for (const auto& [standard, series] : by_standard) {
    all.push_back({"precision_recall_" + standard,
                   line_chart(fmt::format("Precision and recall of {} pairs", standard),
                              {"recall, in true pairs found", 1, most_pairs[standard], true},
                              {"precision"}, series)});
  }
  return all;
}

}  // namespace epiweave::report
