#include "cpu/instruction_set.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/instruction_set.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

// Highway gives wider targets lower bits.
HWY_BEFORE_NAMESPACE();
namespace epiweave::cpu::HWY_NAMESPACE {
namespace {

InstructionSet compiled_for() {
  if constexpr (HWY_TARGET <= HWY_AVX3) return InstructionSet::avx512;
  return HWY_TARGET == HWY_AVX2 ? InstructionSet::avx2 : InstructionSet::baseline;
}

}  // namespace
}  // namespace epiweave::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace epiweave::cpu {

HWY_EXPORT(compiled_for);

InstructionSet instruction_set() {
  return HWY_DYNAMIC_DISPATCH(compiled_for)();
}

}  // namespace epiweave::cpu

bool epiweave::limit_cpu_to(InstructionSet widest) {
  if (widest == InstructionSet::avx2) hwy::DisableTargets(HWY_AVX2 - 1);
  if (widest == InstructionSet::baseline) hwy::DisableTargets(HWY_SSSE3 - 1);
  return cpu::instruction_set() == widest;
}
#endif
