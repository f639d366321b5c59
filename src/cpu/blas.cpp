#include "cpu/blas.hpp"

#include <cblas.h>
#include <dlfcn.h>
#include <tbb/task_group.h>

#include <cstdlib>
#include <mutex>
#include <stdexcept>

#include "cpu/instruction_set.hpp"

namespace epiweave::cpu {
namespace {

// OpenBLAS reads its settings as it loads, so it is loaded here and not by the linker. Left alone
// it starts threads that compete with ours, and takes any processor newer than itself for a
// Pentium 4.
void configure_openblas() {
  static std::once_flag once;
  std::call_once(once, [] {
    // NOLINTBEGIN(concurrency-mt-unsafe): nothing else here reads the environment then
    setenv("OPENBLAS_NUM_THREADS", "1", 1);
    if (const InstructionSet vectors = instruction_set(); vectors != InstructionSet::baseline) {
      setenv("OPENBLAS_CORETYPE", vectors == InstructionSet::avx512 ? "SkylakeX" : "Haswell", 0);
    }
    // NOLINTEND(concurrency-mt-unsafe)
  });
}

void* load_openblas() {
  configure_openblas();
  void* library = dlopen("libopenblas.so.0", RTLD_NOW | RTLD_LOCAL);
  // NOLINTNEXTLINE(concurrency-mt-unsafe): glibc keeps this message for each thread
  if (library == nullptr) throw std::runtime_error(std::string("install OpenBLAS: ") + dlerror());
  return library;
}

void* find_symbol(const char* name) {
  static void* const library = load_openblas();
  return dlsym(library, name);
}

template <class Function>
Function* openblas(const char* name) {
  return reinterpret_cast<Function*>(find_symbol(name));
}

template <class Real>
struct Routines;

template <>
struct Routines<float> {
  decltype(cblas_sgemm)* gemm = openblas<decltype(cblas_sgemm)>("cblas_sgemm");
  decltype(cblas_ssyrk)* syrk = openblas<decltype(cblas_ssyrk)>("cblas_ssyrk");
};

template <>
struct Routines<double> {
  decltype(cblas_dgemm)* gemm = openblas<decltype(cblas_dgemm)>("cblas_dgemm");
  decltype(cblas_dsyrk)* syrk = openblas<decltype(cblas_dsyrk)>("cblas_dsyrk");
};

template <class Real>
const Routines<Real>& routines() {
  static const Routines<Real> loaded;
  return loaded;
}

int as_int(std::size_t size) {
  return static_cast<int>(size);
}

}  // namespace

template <class Real>
void gemm(Block<const Real> a, bool transpose_a, Block<const Real> b, bool transpose_b,
          Block<Real> c) {
  routines<Real>().gemm(CblasRowMajor, transpose_a ? CblasTrans : CblasNoTrans,
                        transpose_b ? CblasTrans : CblasNoTrans, as_int(c.rows), as_int(c.columns),
                        as_int(transpose_a ? a.rows : a.columns), 1, a.cells, as_int(a.stride),
                        b.cells, as_int(b.stride), 0, c.cells, as_int(c.stride));
}

template <class Real>
void syrk(Block<const Real> a, Block<Real> c) {
  routines<Real>().syrk(CblasRowMajor, CblasUpper, CblasNoTrans, as_int(c.rows), as_int(a.columns),
                        1, a.cells, as_int(a.stride), 0, c.cells, as_int(c.stride));
}

template void gemm(Block<const float>, bool, Block<const float>, bool, Block<float>);
template void gemm(Block<const double>, bool, Block<const double>, bool, Block<double>);
template void syrk(Block<const float>, Block<float>);
template void syrk(Block<const double>, Block<double>);

}  // namespace epiweave::cpu

void epiweave::load_cpu_libraries_during(const std::function<void()>& work) {
  cpu::configure_openblas();  // Not on another thread, since `work` may read the environment.
  tbb::task_group loading;
  loading.run([] { cpu::routines<float>(); });
  work();
  loading.wait();
}
