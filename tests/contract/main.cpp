#include <tbb/global_control.h>

#include <iostream>

#include "app/devices.hpp"
#include "contract/contract.hpp"
#include "epiweave/errors.hpp"

namespace {

epiweave::Backend* chosen = nullptr;

}  // namespace

epiweave::Backend& epiweave::contract::backend() {
  return *chosen;
}

int main(int argc, char** argv) {
  constexpr int skipped = 77;
  testing::InitGoogleTest(&argc, argv);
  const std::string device = argc > 1 ? argv[1] : "cpu";
  // ThreadSanitizer is here for the kernels, and cannot see how oneTBB's threads synchronise.
  const tbb::global_control threads(tbb::global_control::max_allowed_parallelism,
                                    device.starts_with("cpu") ? 64 : 1);
  try {
    const epiweave::ChosenDevice opened = epiweave::choose_device(device, true);
    chosen = opened.backend.get();
    std::cout << "Backend: " << chosen->description() << '\n';
    return RUN_ALL_TESTS();
  } catch (const epiweave::InputError& error) {
    std::cout << error.what() << '\n';
    return skipped;
  }
}
