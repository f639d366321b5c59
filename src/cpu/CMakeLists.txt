add_library(epiweave_cpu OBJECT
  algebra.cpp backend.cpp binary_scorer.cpp bit_profiles.cpp blas.cpp girvan_newman.cpp
  instruction_set.cpp rank_scorer.cpp real_scorer.cpp row_kernels.cpp similarities.cpp source_batch.cpp)
target_link_libraries(epiweave_cpu PUBLIC epiweave_headers PkgConfig::highway Eigen3::Eigen ${CMAKE_DL_LIBS})
target_include_directories(epiweave_cpu SYSTEM PRIVATE ${openblas_INCLUDE_DIRS})
# The baseline (SSSE3), AVX2 and AVX-512 remain.
target_compile_definitions(epiweave_cpu PUBLIC HWY_DISABLED_TARGETS=HWY_SSE4)
