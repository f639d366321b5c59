#pragma once

#include <memory>
#include <string>

#include "epiweave/backend.hpp"

namespace epiweave {

struct ChosenDevice {
  std::unique_ptr<Backend> backend;
  std::string reason;
};

/// `request` is auto, cpu, cpu:avx2, cpu:baseline, cuda or cuda:N. Under auto, a small job stays on
/// the CPU. With several GPUs and no number, Girvan-Newman's components are spread over all of
/// them.
ChosenDevice choose_device(const std::string& request, bool is_large_job);

}  // namespace epiweave
