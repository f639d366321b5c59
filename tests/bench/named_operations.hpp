#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "epiweave/backend.hpp"
#include "epiweave/screen.hpp"

namespace epiweave::bench {

using Input = std::shared_ptr<const Screen>;
using Result = std::function<std::vector<double>()>;  ///< Fetching the answer is not timed.
using Operation = std::function<Result()>;

template <class Values>
Result holding(Values values) {
  return [held = std::move(values)] { return std::vector<double>(held.begin(), held.end()); };
}

/// From scores on the host to a matrix on the device. With `is_resident`, from scores on the
/// device.
Operation similarity(Backend& backend, const Input& input, Measure measure, bool is_resident);

/// One of the operations that scripts/benchmark sets beside a peer.
Operation operation_named(const std::string& name, Backend& backend, const Input& input);

}  // namespace epiweave::bench
