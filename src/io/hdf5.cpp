#include "io/hdf5.hpp"

#include <fcntl.h>
#include <hdf5.h>
#include <hdf5_hl.h>

#include <stdexcept>
#include <tuple>

namespace epiweave::h5 {
namespace {

template <class Status>
Status check(Status status) {
  if (status >= 0) return status;
  std::string cause;
  const auto innermost = [](unsigned, const H5E_error2_t* error, void* text) -> herr_t {
    *static_cast<std::string*>(text) = error->desc;
    return 1;
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, innermost, &cause);
  // A failed system call is described at length, around the part that says why.
  constexpr std::string_view why = "error message = '";
  if (const std::size_t at = cause.find(why); at != std::string::npos) {
    cause = cause.substr(at + why.size(), cause.find('\'', at + why.size()) - at - why.size());
  }
  throw std::runtime_error("HDF5: " + cause);
}

hid_t file_access() {
  static const hid_t list = [] {
    H5dont_atexit();  // Its clean-up crashes on a file that could not be closed, as on a full disk.
    H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
    const hid_t access = check(H5Pcreate(H5P_FILE_ACCESS));
    check(H5Pset_fapl_sec2(access));                  // Its handle is a file descriptor.
    check(H5Pset_file_locking(access, false, true));  // Locks fail on NFS and Lustre.
    return access;
  }();
  return list;
}

template <class T>
hid_t type_of() {
  if constexpr (std::is_same_v<T, std::int8_t>) return H5T_NATIVE_INT8;
  if constexpr (std::is_same_v<T, std::int32_t>) return H5T_NATIVE_INT32;
  if constexpr (std::is_same_v<T, std::int64_t>) return H5T_NATIVE_INT64;
  if constexpr (std::is_same_v<T, float>) return H5T_NATIVE_FLOAT;
  if constexpr (std::is_same_v<T, double>) return H5T_NATIVE_DOUBLE;
  static const hid_t text = [] {
    const hid_t type = check(H5Tcopy(H5T_C_S1));
    check(H5Tset_size(type, H5T_VARIABLE));
    check(H5Tset_cset(type, H5T_CSET_UTF8));
    return type;
  }();
  return text;
}

/// Calls `use<T>()` for the T that is stored as `type`.
template <class Use>
void with_type(hid_t type, const Use& use) {
  const auto attempt = [&]<class T>(T) {
    const bool is_it = H5Tequal(type, type_of<T>()) > 0;
    if (is_it) use.template operator()<T>();
    return is_it;
  };
  if (attempt(std::int8_t{}) || attempt(std::int32_t{}) || attempt(std::int64_t{}) ||
      attempt(float{}) || attempt(double{}))
    return;
  use.template operator()<std::string>();
}

template <class Info>
herr_t add_name(hid_t /*parent*/, const char* name, const Info* /*info*/, void* names) {
  static_cast<std::vector<std::string>*>(names)->emplace_back(name);
  return 0;
}

std::vector<std::string> attribute_names(hid_t object) {
  std::vector<std::string> names;
  check(H5Aiterate2(object, H5_INDEX_NAME, H5_ITER_INC, nullptr, add_name<H5A_info_t>, &names));
  return names;
}

/// Calls `write` with values as HDF5 wants them in memory.
template <class T, class Write>
void put(std::span<const T> values, const Write& write) {
  if constexpr (std::is_same_v<T, std::string>) {
    std::vector<const char*> pointers;
    for (const std::string& value : values) pointers.push_back(value.c_str());
    check(write(static_cast<const void*>(pointers.data())));
  } else {
    check(write(values.data()));
  }
}

template <class T, class Read>
std::vector<T> fetch(std::size_t count, const Read& read) {
  std::vector<T> values(count);
  if constexpr (std::is_same_v<T, std::string>) {
    std::vector<char*> pointers(count);
    check(read(static_cast<void*>(pointers.data())));
    for (std::size_t i = 0; i < count; ++i) {
      if (pointers[i] != nullptr) values[i] = pointers[i];
      H5free_memory(pointers[i]);
    }
  } else {
    check(read(values.data()));
  }
  return values;
}

}  // namespace

Node Node::create_file(const std::filesystem::path& path) {
  const hid_t access = file_access();
  return Node(check(H5Fcreate(path.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, access)));
}

Node Node::open_file(const std::filesystem::path& path) {
  const hid_t access = file_access();
  return Node(check(H5Fopen(path.c_str(), H5F_ACC_RDONLY, access)));
}

Node::~Node() {
  if (id_ >= 0) H5Idec_ref(id_);
}

void Node::close() {
  check(H5Fflush(id_, H5F_SCOPE_LOCAL));
  check(H5Idec_ref(std::exchange(id_, -1)));
}

bool Node::has(const std::string& path) const {
  return H5LTpath_valid(id_, path.c_str(), true) > 0;
}

Node Node::open(const std::string& path) const {
  return Node(check(H5Oopen(id_, path.c_str(), H5P_DEFAULT)));
}

Node Node::group(const std::string& path) const {
  if (has(path)) return open(path);
  const Node links(check(H5Pcreate(H5P_LINK_CREATE)));
  check(H5Pset_create_intermediate_group(links.id_, 1));
  return Node(check(H5Gcreate2(id_, path.c_str(), links.id_, H5P_DEFAULT, H5P_DEFAULT)));
}

std::vector<std::string> Node::children() const {
  std::vector<std::string> names;
  check(H5Literate(id_, H5_INDEX_NAME, H5_ITER_INC, nullptr, add_name<H5L_info_t>, &names));
  return names;
}

// H5Ocopy would do this, but it crashes when the disk is full.
// NOLINTNEXTLINE(misc-no-recursion): as deep as our own groups
void Node::copy_children_to(const Node& other) const {
  for (const std::string& name : children()) {
    const Node child = open(name);
    if (H5Iget_type(child.id_) == H5I_GROUP) {
      child.copy_children_to(other.group(name));
    } else {
      with_type(Node(check(H5Dget_type(child.id_))).id_, [&]<class T>() {
        const Shape shape = child.shape();
        const Node copy = other.create<T>(name, shape);
        constexpr std::size_t cells_at_once = std::size_t{1} << 18U;
        for (const Range rows :
             split({0, shape[0]}, divide_up(cells_at_once, shape.size() > 1 ? shape[1] : 1))) {
          copy.write_rows<T>(rows, child.read_rows<T>(rows));
        }
      });
    }
    for (const std::string& key : attribute_names(child.id_)) {
      const Node attribute(check(H5Aopen(child.id_, key.c_str(), H5P_DEFAULT)));
      with_type(Node(check(H5Aget_type(attribute.id_))).id_,
                [&]<class T>() { other.open(name).set(key, child.get<T>(key)); });
    }
  }
}

void Node::remove(const std::string& name) const {
  check(H5Ldelete(id_, name.c_str(), H5P_DEFAULT));
}

template <class T>
Node Node::create(const std::string& name, const Shape& shape) const {
  const std::vector<hsize_t> extent(shape.begin(), shape.end());
  const Node space(
      check(H5Screate_simple(static_cast<int>(extent.size()), extent.data(), nullptr)));
  return Node(check(H5Dcreate2(id_, name.c_str(), type_of<T>(), space.id_, H5P_DEFAULT, H5P_DEFAULT,
                               H5P_DEFAULT)));
}

Shape Node::shape() const {
  const Node space(check(H5Dget_space(id_)));
  std::vector<hsize_t> extent(check(H5Sget_simple_extent_ndims(space.id_)));
  check(H5Sget_simple_extent_dims(space.id_, extent.data(), nullptr));
  return {extent.begin(), extent.end()};
}

std::tuple<Node, Node, std::size_t> Node::select(Range rows) const {
  const Shape whole = shape();
  std::vector<hsize_t> start(whole.size(), 0);
  std::vector<hsize_t> count(whole.begin(), whole.end());
  start.at(0) = rows.first;
  count.at(0) = rows.size();
  Node file(check(H5Dget_space(id_)));
  check(
      H5Sselect_hyperslab(file.id_, H5S_SELECT_SET, start.data(), nullptr, count.data(), nullptr));
  Node memory(check(H5Screate_simple(static_cast<int>(count.size()), count.data(), nullptr)));
  const auto cells = static_cast<std::size_t>(check(H5Sget_simple_extent_npoints(memory.id_)));
  return {std::move(file), std::move(memory), cells};
}

template <class T>
void Node::write_rows(Range rows, std::span<const T> values) const {
  const auto [file, memory, cells] = select(rows);
  if (cells != values.size()) throw std::logic_error("a dataset's shape and values disagree");
  if (cells == 0) return;
  put(values, [&, in_file = file.id_, in_memory = memory.id_](const void* data) {
    return H5Dwrite(id_, type_of<T>(), in_memory, in_file, H5P_DEFAULT, data);
  });
}

void Node::stream_rows(Range rows, std::span<const float> values) const {
  void* descriptor = nullptr;
  check(H5Fget_vfd_handle(Node(check(H5Iget_file_id(id_))).id_, H5P_DEFAULT, &descriptor));
  constexpr std::size_t cells_at_once = std::size_t{1} << 22U;
  const std::size_t columns = shape().at(1);
  for (const Range part : split(rows, divide_up(cells_at_once, columns))) {
    write_rows(part, values.subspan((part.first - rows.first) * columns, part.size() * columns));
    // This queues what is new for the disk, and drops what has arrived.
    if (values.size() > cells_at_once)
      posix_fadvise(*static_cast<int*>(descriptor), 0, 0, POSIX_FADV_DONTNEED);
  }
}

template <class T>
std::vector<T> Node::read_rows(Range rows) const {
  const auto [file, memory, cells] = select(rows);
  if (cells == 0) return {};
  return fetch<T>(cells, [&, in_file = file.id_, in_memory = memory.id_](void* data) {
    return H5Dread(id_, type_of<T>(), in_memory, in_file, H5P_DEFAULT, data);
  });
}

void Node::label_axis(unsigned axis, const Node& labels) const {
  if (check(H5DSis_scale(labels.id_)) == 0) check(H5DSset_scale(labels.id_, nullptr));
  check(H5DSattach_scale(id_, labels.id_, axis));
}

template <class T>
void Node::set(const std::string& name, const T& value) const {
  const Node space(check(H5Screate(H5S_SCALAR)));
  const Node attribute(
      check(H5Acreate2(id_, name.c_str(), type_of<T>(), space.id_, H5P_DEFAULT, H5P_DEFAULT)));
  put(std::span(&value, 1),
      [&](const void* data) { return H5Awrite(attribute.id_, type_of<T>(), data); });
}

template <class T>
T Node::get(const std::string& name) const {
  const Node attribute(check(H5Aopen(id_, name.c_str(), H5P_DEFAULT)));
  const Node space(check(H5Aget_space(attribute.id_)));
  const auto count = static_cast<std::size_t>(check(H5Sget_simple_extent_npoints(space.id_)));
  return fetch<T>(count, [&](void* data) { return H5Aread(attribute.id_, type_of<T>(), data); })
      .at(0);
}

#define EPIWEAVE_STORABLE(T)                                             \
  template Node Node::create<T>(const std::string&, const Shape&) const; \
  template void Node::write_rows<T>(Range, std::span<const T>) const;    \
  template std::vector<T> Node::read_rows<T>(Range) const;               \
  template void Node::set<T>(const std::string&, const T&) const;        \
  template T Node::get<T>(const std::string&) const;

EPIWEAVE_STORABLE(std::int8_t)
EPIWEAVE_STORABLE(std::int32_t)
EPIWEAVE_STORABLE(std::int64_t)
EPIWEAVE_STORABLE(float)
EPIWEAVE_STORABLE(double)
EPIWEAVE_STORABLE(std::string)

}  // namespace epiweave::h5
