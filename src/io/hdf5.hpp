#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "epiweave/matrix.hpp"

/// As much of HDF5 as the result file needs. Failures throw std::runtime_error. Not for use from
/// two threads at once.
namespace epiweave::h5 {

inline constexpr std::string_view signature = "\x89HDF\r\n\x1A\n";

using Shape = std::vector<std::size_t>;

/// An open file, group or dataset. Values are int8, int32, int64, float, double or std::string.
class Node {
 public:
  static Node create_file(const std::filesystem::path& path);
  static Node open_file(const std::filesystem::path& path);

  Node(Node&& other) noexcept : id_(std::exchange(other.id_, -1)) {}
  Node& operator=(Node&& other) noexcept {
    std::swap(id_, other.id_);
    return *this;
  }
  ~Node();

  /// Closing a file is its last write, and this reports a failure that the destructor would not.
  void close();

  [[nodiscard]] bool has(const std::string& path) const;
  [[nodiscard]] Node open(const std::string& path) const;
  [[nodiscard]] Node group(const std::string& path) const;  ///< Made if it is not there.
  [[nodiscard]] std::vector<std::string> children() const;  ///< Sorted by name.
  void copy_children_to(const Node& other) const;
  void remove(const std::string& name) const;

  template <class T>
  Node create(const std::string& name, const Shape& shape) const;

  template <class Values>
  Node write(const std::string& name, const Values& values, Shape shape = {}) const {
    using T = std::ranges::range_value_t<Values>;
    if (shape.empty()) shape = {std::size(values)};
    Node dataset = create<T>(name, shape);
    dataset.write_rows<T>({0, shape[0]}, values);
    return dataset;
  }

  template <class T>
  [[nodiscard]] std::vector<T> read(const std::string& name) const {
    const Node dataset = open(name);
    return dataset.read_rows<T>({0, dataset.shape().at(0)});
  }

  [[nodiscard]] Shape shape() const;
  template <class T>
  void write_rows(Range rows, std::span<const T> values) const;
  /// As `write_rows`, for a large dataset: it goes to disk as it is made, and the pages that have
  /// arrived there are used again, so that they do not pile up in the cache.
  void stream_rows(Range rows, std::span<const float> values) const;
  template <class T>
  [[nodiscard]] std::vector<T> read_rows(Range rows) const;

  /// Makes a dataset of labels name one axis of this dataset, for h5py and xarray.
  void label_axis(unsigned axis, const Node& labels) const;

  template <class T>
  void set(const std::string& name, const T& value) const;
  template <class T>
  [[nodiscard]] T get(const std::string& name) const;

 private:
  explicit Node(std::int64_t id) : id_(id) {}
  /// The file's and the memory's dataspace for some rows, and their number of cells.
  [[nodiscard]] std::tuple<Node, Node, std::size_t> select(Range rows) const;

  std::int64_t id_;
};

}  // namespace epiweave::h5
