#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace clustersim {

// A node of Chakra's et_def.proto, with the attributes that a simulation needs.
struct ChakraNode {
  enum class Type : std::uint8_t { invalid, metadata, load, store, compute, send, receive, collective };

  std::string label() const;  // "node 7 ('forward')"

  std::uint64_t id = 0;
  std::string name;
  Type type = Type::invalid;
  std::vector<std::uint64_t> control_dependencies, data_dependencies;
  std::uint64_t microseconds = 0;
  std::optional<double> is_cpu_op, comm_type, comm_size, comm_src, comm_dst, comm_tag, num_ops, tensor_size;
  std::optional<double> rf_id;  // PyTorch's number for the call
  std::string pg_name = "0";    // that of all ranks
};

// The ranks of each communicator, by its name.
using ChakraGroups = std::map<std::string, std::vector<int>>;

// One rank's file.
struct ChakraFile {
  [[noreturn]] void fail(const ChakraNode& node, const std::string& problem) const;

  std::string name;
  std::vector<ChakraNode> nodes;  // by id
  ChakraGroups groups;            // those that PyTorch wrote into it
};

// The files of one trace. Only one is held at a time, so a message reads a file again for the name of a node.
struct ChakraFiles {
  ChakraFile read(int rank) const;  // throws InputError
  std::string place(int rank, int node) const;
  [[noreturn]] void fail(int rank, int node, const std::string& problem) const;

  int ranks = 0;
  std::function<std::string(int rank)> name;  // also of a rank that has no file
  std::function<std::string(int rank)> bytes;
};

}  // namespace clustersim
