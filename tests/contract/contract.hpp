#pragma once

#include <gtest/gtest.h>

#include "epiweave/backend.hpp"

/// One suite for every backend. The command line names the device, as `--device` does.
namespace epiweave::contract {

Backend& backend();

/// The emulator runs a few million kernel threads a second, and far fewer under a sanitizer. Large
/// cases are cut down for it.
template <class T>
T sized(T full, T emulated) {
  return backend().description().find("emulated") == std::string::npos ? full : emulated;
}

}  // namespace epiweave::contract
