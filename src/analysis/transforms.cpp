#include "epiweave/transforms.hpp"

#include <algorithm>
#include <numeric>
#include <unordered_map>

#include "common/parallel.hpp"

namespace epiweave {
namespace {

/// The union of a screen's gene sets. Gene i is row i, for as long as there are rows.
struct GeneUnion {
  explicit GeneUnion(const Screen& screen) : genes(distinct_labels(screen.rows)) {
    std::unordered_map<std::string, std::int32_t> index;
    for (const std::string& gene : genes) index.emplace(gene, index.size());
    for (std::string& label : distinct_labels(screen.columns)) {
      const auto [entry, is_new] = index.emplace(label, genes.size());
      if (is_new) genes.push_back(std::move(label));
      gene_of_column.push_back(entry->second);
    }
  }

  std::vector<std::string> genes;
  std::vector<std::int32_t> gene_of_column;
};

Matrix<double> one_square(const Screen& screen, const GeneUnion& all) {
  const std::size_t n = all.genes.size();
  const std::size_t queries = screen.rows.size();
  std::vector<int> column_of(n, -1);
  for (int j = 0; const std::int32_t gene : all.gene_of_column) column_of[gene] = j++;
  const auto is_listed = [&](double score) {
    return !std::isnan(score) && !(screen.absent_is_zero && is_unlisted(score));
  };
  Matrix<double> square(n, n);
  // Genes go in blocks in the order of their columns, so that reading those uses whole cache lines.
  std::vector<std::size_t> order(n);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::size_t gene) { return column_of[gene]; });
  const std::vector<Range> blocks = split({0, n}, 32);
  for_each_index(blocks.size(), [&](std::size_t b) {
    const auto genes = std::span(order).subspan(blocks[b].first, blocks[b].size());
    for (const std::size_t gene : genes) std::ranges::fill(square.row(gene), 0);
    for (std::size_t query = 0; query < queries; ++query) {
      for (const std::size_t gene : genes) {
        if (column_of[gene] < 0) continue;
        const double score = screen.scores(query, column_of[gene]);
        if (is_listed(score)) square(gene, query) = score;
      }
    }
    for (const std::size_t gene : genes) {
      if (gene >= queries) continue;
      for (std::size_t j = 0; j < screen.columns.size(); ++j) {
        const double score = screen.scores(gene, j);
        if (!is_listed(score)) continue;
        const std::size_t other = all.gene_of_column[j];
        const bool both_ways = other < queries && column_of[gene] >= 0 &&
                               is_listed(screen.scores(other, column_of[gene]));
        square(gene, other) = both_ways ? decimal_mean(score, square(gene, other)) : score;
      }
    }
  });
  return square;
}

ProfileSet in_order(std::shared_ptr<const Matrix<double>> scores) {
  std::vector<std::int32_t> genes(scores->rows());
  std::iota(genes.begin(), genes.end(), 0);
  return {std::move(scores), std::move(genes)};
}

ProfileSet in_order(Matrix<double> scores) {
  return in_order(std::make_shared<const Matrix<double>>(std::move(scores)));
}

ProfileSet columns_in_union(const Screen& screen, const GeneUnion& all) {
  std::vector<std::size_t> rows(screen.rows.size());
  std::vector<std::size_t> columns(screen.columns.size());
  std::iota(rows.begin(), rows.end(), 0);
  std::iota(columns.begin(), columns.end(), 0);
  std::ranges::sort(columns, {}, [&](std::size_t j) { return all.gene_of_column[j]; });
  ProfileSet set = in_order(transposed(subset(screen, rows, columns).scores));
  set.genes = all.gene_of_column;
  std::ranges::sort(set.genes);
  return set;
}

}  // namespace

std::vector<std::string> all_genes(const Screen& screen) {
  return GeneUnion(screen).genes;
}

Transform default_transform(const Screen& screen) {
  const bool share_labels = all_genes(screen).size() < screen.rows.size() + screen.columns.size();
  return share_labels && !is_symmetric(screen) ? Transform::one_square : Transform::rows;
}

Profiles make_profiles(const std::shared_ptr<const Screen>& screen, Transform transform,
                       std::optional<int> min_overlap) {
  const std::shared_ptr<const Matrix<double>> scores(screen, &screen->scores);
  const GeneUnion all(*screen);
  Profiles profiles;
  switch (transform) {
    case Transform::one_square: profiles = {all.genes, {in_order(one_square(*screen, all))}}; break;
    case Transform::two_squares:
      profiles = {all.genes, {in_order(scores), columns_in_union(*screen, all)}};
      break;
    case Transform::rows: profiles = {distinct_labels(screen->rows), {in_order(scores)}}; break;
    case Transform::columns:
      profiles = {distinct_labels(screen->columns), {in_order(transposed(*scores))}};
      break;
  }
  for (ProfileSet& set : profiles.sets) {
    set.min_overlap = min_overlap.value_or(std::min(10, static_cast<int>(set.scores->columns())));
  }
  return profiles;
}

BinaryRule default_rule(const Matrix<double>& scores) {
  // Finding the percentile's bin first spares a copy of the whole matrix.
  const SurveyPlan plan;
  const auto bin_of = [&](double score) {
    return plan.bin_of(static_cast<float>(std::abs(score)));
  };
  std::vector<std::size_t> counts(SurveyPlan::bin_count + 1);
  for (const double score : scores.cells()) ++counts[bin_of(score)];
  const std::size_t measured = scores.size() - counts.back();
  if (measured == 0) return {};
  std::size_t rank = divide_up(95 * (measured - 1), 100);
  std::uint32_t bin = 0;
  while (rank >= counts[bin]) rank -= counts[bin++];
  if (bin == bin_of(0)) return {.above = 0, .below = 0};

  std::vector<double> near;
  for (const double score : scores.cells()) {
    if (bin_of(score) == bin) near.push_back(std::abs(score));
  }
  std::ranges::nth_element(near, near.begin() + static_cast<std::ptrdiff_t>(rank));
  const double just_under = std::nextafter(near[rank], 0.0);
  return {.above = just_under, .below = -just_under};
}

OnesCensus count_ones(const Profiles& profiles, BinaryRule rule) {
  std::vector<std::int32_t> ones(profiles.genes.size());
  std::size_t cells = 0;
  for (const ProfileSet& set : profiles.sets) {
    cells += set.scores->size();
    for_each_index(set.genes.size(), [&](std::size_t i) {
      ones[set.genes[i]] += static_cast<std::int32_t>(std::ranges::count_if(
          set.scores->row(i), [rule](double score) { return rule.is_one(score); }));
    });
  }
  return {std::accumulate(ones.begin(), ones.end(), 0.0) / static_cast<double>(cells), ones};
}

}  // namespace epiweave
