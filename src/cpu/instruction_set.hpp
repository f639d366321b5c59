#pragma once

#include "epiweave/backend.hpp"

namespace epiweave::cpu {

/// The instruction set whose code is being run, as that code itself reports it. Ask this, and not
/// `hwy::SupportedTargets`, each call of which undoes `limit_cpu_to` in Highway 1.0.
InstructionSet instruction_set();

}  // namespace epiweave::cpu
