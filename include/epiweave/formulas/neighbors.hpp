#pragma once

#include <cmath>
#include <cstdint>

#include "epiweave/formulas/host_device.hpp"
#include "epiweave/formulas/survey.hpp"

namespace epiweave {

/// A gene, with its similarity or its weight. Lists are padded with gene -1.
struct Neighbor {
  std::int32_t gene = -1;
  float value = 0;

  bool operator==(const Neighbor&) const = default;
};

EPIWEAVE_HOST_DEVICE inline float strength_of(float similarity, bool by_magnitude) {
  return by_magnitude ? std::abs(similarity) : similarity;
}

/// Orders a gene's neighbours: higher keys are nearer, and of equals the first gene is. The key is
/// 0 for what is no neighbour: the gene itself, and any similarity that is not above 0.
EPIWEAVE_HOST_DEVICE inline std::uint64_t nearness(std::size_t gene, std::size_t other,
                                                   float similarity, bool by_magnitude) {
  const float strength = strength_of(similarity, by_magnitude);
  if (other == gene || !(strength > 0)) return 0;
  return (std::uint64_t{sort_key(strength)} << 32U) | ~static_cast<std::uint32_t>(other);
}

EPIWEAVE_HOST_DEVICE inline std::int32_t gene_of_nearness(std::uint64_t key) {
  return static_cast<std::int32_t>(~static_cast<std::uint32_t>(key));
}

/// The weight of a neighbour whose profile correlates at `r`, after Ryan et al. (2011). The small
/// term keeps the weight of an identical profile finite.
EPIWEAVE_HOST_DEVICE inline double neighbor_weight(double r) {
  const double odds = r * r / (1.0 - r * r + 1e-6);
  return odds * odds;
}

/// What is added to the diagonal of a local regression: a share of its mean, and never 0.
EPIWEAVE_HOST_DEVICE inline double ridge_term(double trace, std::size_t size, double share) {
  return share * trace / static_cast<double>(size) + 1e-30;
}

}  // namespace epiweave
