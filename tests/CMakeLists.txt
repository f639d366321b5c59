find_package(GTest REQUIRED)

add_library(test_support STATIC reference/reference.cpp reference/samples.cpp)
target_include_directories(test_support PUBLIC .)
target_link_libraries(test_support PUBLIC epiweave_headers epiweave_library)

set(contract_libraries test_support epiweave_devices GTest::gtest)
add_library(contract_suite OBJECT
  contract/girvan_newman_test.cpp contract/imputation_test.cpp contract/main.cpp contract/similarity_test.cpp)
target_link_libraries(contract_suite PRIVATE ${contract_libraries})
add_executable(contract_tests)
target_link_libraries(contract_tests PRIVATE contract_suite ${contract_libraries})
foreach(device cpu cpu:avx2 cpu:baseline cuda)
  add_test(NAME contract.${device} COMMAND contract_tests ${device})
  set_tests_properties(contract.${device} PROPERTIES SKIP_RETURN_CODE 77)
endforeach()

add_subdirectory(simt)

add_executable(unit_tests unit/config_test.cpp unit/evaluation_test.cpp unit/imputation_test.cpp
  unit/network_test.cpp unit/reader_test.cpp ${PROJECT_SOURCE_DIR}/src/app/allocation.cpp)
target_link_libraries(unit_tests PRIVATE test_support GTest::gmock_main)
include(GoogleTest)
gtest_discover_tests(unit_tests NO_PRETTY_VALUES DISCOVERY_MODE PRE_TEST)

add_executable(fuzz_readers fuzz/fuzz_readers.cpp)
target_link_libraries(fuzz_readers PRIVATE epiweave_headers epiweave_library PkgConfig::zip)
if(EPIWEAVE_SANITIZE MATCHES fuzzer)
  target_compile_definitions(fuzz_readers PRIVATE EPIWEAVE_LIBFUZZER)
  target_link_options(fuzz_readers PRIVATE -fsanitize=fuzzer)
endif()
file(GLOB fuzz_seeds CONFIGURE_DEPENDS fuzz/seeds/*/*)
add_test(NAME fuzz.seeds COMMAND fuzz_readers ${fuzz_seeds})

# Debian's Python, since that is where its packages go.
find_program(EPIWEAVE_PYTHON python3 HINTS /usr/bin REQUIRED)
foreach(topic commands distribution report safety sweep)
  add_test(NAME cli.${topic} COMMAND ${EPIWEAVE_PYTHON} -B -m pytest -q -rs -p no:cacheprovider
    ${CMAKE_CURRENT_SOURCE_DIR}/cli/test_${topic}.py)
  set_tests_properties(cli.${topic} PROPERTIES ENVIRONMENT EPIWEAVE_BUILD=${PROJECT_BINARY_DIR})
endforeach()

add_executable(operations bench/named_operations.cpp bench/operations.cpp)
target_include_directories(operations PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(operations PRIVATE epiweave_devices epiweave_library)
