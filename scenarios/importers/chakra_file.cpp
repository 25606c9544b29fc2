#include "scenarios/importers/chakra_file.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <nlohmann/json.hpp>
#include <numeric>
#include <protozero/pbf_reader.hpp>

#include "scenarios/text/input_file.h"

namespace clustersim {
namespace {

using protozero::pbf_reader;
using protozero::tag_and_type;
using Wire = protozero::pbf_wire_type;

constexpr std::uint32_t varint_field(std::uint32_t number) { return tag_and_type(number, Wire::varint); }
constexpr std::uint32_t bytes_field(std::uint32_t number) { return tag_and_type(number, Wire::length_delimited); }

std::string_view next_text(pbf_reader& message) {
  const protozero::data_view view = message.get_view();
  return {view.data(), view.size()};
}

// The value of an AttributeProto's current field, if it is of any numeric type.
std::optional<double> next_number(pbf_reader& attribute) {
  switch (attribute.tag_and_type()) {
    case tag_and_type(3, Wire::fixed64):
      return attribute.get_double();
    case tag_and_type(5, Wire::fixed32):
      return attribute.get_float();
    case varint_field(7):
    case varint_field(9):
      return static_cast<double>(attribute.get_int64());
    case varint_field(11):
    case varint_field(13):
    case varint_field(27):
      return static_cast<double>(attribute.get_uint64());
    case varint_field(15):
    case varint_field(17):
      return static_cast<double>(attribute.get_sint64());
    case tag_and_type(19, Wire::fixed32):
      return attribute.get_fixed32();
    case tag_and_type(21, Wire::fixed64):
      return static_cast<double>(attribute.get_fixed64());
    case tag_and_type(23, Wire::fixed32):
      return attribute.get_sfixed32();
    case tag_and_type(25, Wire::fixed64):
      return static_cast<double>(attribute.get_sfixed64());
    default:
      attribute.skip();
      return std::nullopt;
  }
}

void read_attribute(pbf_reader attribute, ChakraNode& node) {
  using Member = std::optional<double> ChakraNode::*;
  constexpr std::array<std::pair<std::string_view, Member>, 9> numbers{{{"rf_id", &ChakraNode::rf_id},
                                                                        {"is_cpu_op", &ChakraNode::is_cpu_op},
                                                                        {"comm_type", &ChakraNode::comm_type},
                                                                        {"comm_size", &ChakraNode::comm_size},
                                                                        {"comm_src", &ChakraNode::comm_src},
                                                                        {"comm_dst", &ChakraNode::comm_dst},
                                                                        {"comm_tag", &ChakraNode::comm_tag},
                                                                        {"num_ops", &ChakraNode::num_ops},
                                                                        {"tensor_size", &ChakraNode::tensor_size}}};
  std::string_view name, text;
  std::optional<double> number;
  bool has_value = false;
  while (attribute.next()) {
    has_value = has_value || attribute.tag() > 2;
    if (attribute.tag_and_type() == bytes_field(1)) {
      name = next_text(attribute);
    } else if (attribute.tag_and_type() == bytes_field(29)) {
      text = next_text(attribute);
    } else if (const std::optional<double> value = next_number(attribute)) {
      number = value;
    }
  }
  if (name == "pg_name" && (number || !text.empty()))
    node.pg_name = number ? fmt::format("{}", *number) : std::string(text);
  const auto* known = std::ranges::find(numbers, name, &std::pair<std::string_view, Member>::first);
  if (known == numbers.end() || !has_value) return;
  if (!number || !std::isfinite(*number)) throw InputError(fmt::format("its '{}' is not a number", name));
  node.*known->second = number;
}

void read_ids(pbf_reader& message, std::vector<std::uint64_t>& ids) {
  if (message.wire_type() == Wire::varint) return ids.push_back(message.get_uint64());
  for (const std::uint64_t id : message.get_packed_uint64()) ids.push_back(id);
}

// Returns its `inputs`, which are not decoded.
std::string_view read_node(pbf_reader message, ChakraNode& node) {
  std::string_view inputs;
  while (message.next()) {
    switch (message.tag_and_type()) {
      case varint_field(1):
        node.id = message.get_uint64();
        break;
      case bytes_field(2):
        node.name = next_text(message);
        break;
      case varint_field(3):
        if (const std::uint64_t type = message.get_uint64(); type <= static_cast<int>(ChakraNode::Type::collective)) {
          node.type = static_cast<ChakraNode::Type>(type);
          break;
        }
        throw InputError("its type is not one of Chakra's");
      case varint_field(4):
      case bytes_field(4):
        read_ids(message, node.control_dependencies);
        break;
      case varint_field(5):
      case bytes_field(5):
        read_ids(message, node.data_dependencies);
        break;
      case varint_field(7):
        node.microseconds = message.get_uint64();
        break;
      case bytes_field(8):
        inputs = next_text(message);
        break;
      case bytes_field(10):
        read_attribute(message.get_message(), node);
        break;
      default:
        if (message.tag() <= 10 && message.tag() != 6 && message.tag() != 9) {
          throw InputError(fmt::format("its field {} is not of the type that Chakra 1.0 gives it", message.tag()));
        }
        message.skip();
    }
  }
  return inputs;
}

// PyTorch lists its process groups as JSON, within the text of a Python list. One without ranks has them all.
void read_process_groups(std::string_view inputs, ChakraGroups& groups) {
  constexpr int most_ranks = 10'000'000;
  const std::size_t start = inputs.find("[{\"");
  if (start == std::string_view::npos) return;
  try {
    for (const nlohmann::json& group : nlohmann::json::parse(inputs.substr(start, inputs.rfind("}]") + 2 - start))) {
      std::vector<int>& ranks = groups[group.at("pg_name")] = group.at("ranks").get<std::vector<int>>();
      if (!ranks.empty()) continue;
      ranks.resize(std::clamp(group.value("group_size", 0), 0, most_ranks));
      std::iota(ranks.begin(), ranks.end(), 0);
    }
  } catch (const nlohmann::json::exception&) {
    throw InputError("its list of process groups cannot be read");
  }
}

// Takes a message, with the length before it, from the front of `bytes`. Nothing if they end within it.
std::optional<pbf_reader> take_message(std::string_view& bytes) {
  const char* const end = bytes.data() + bytes.size();
  const char* start = bytes.data();
  try {
    const std::uint64_t size = protozero::decode_varint(&start, end);
    if (size > static_cast<std::uint64_t>(end - start)) return std::nullopt;
    bytes = {start + size, end};
    return pbf_reader(start, size);
  } catch (const protozero::exception&) {
    return std::nullopt;
  }
}

// A file has no magic number, but its GlobalMetadata holds only a version and attributes.
bool is_global_metadata(pbf_reader message) {
  try {
    for (; message.next(); message.skip()) {
      if (message.tag_and_type() != bytes_field(1) && message.tag_and_type() != bytes_field(2)) return false;
    }
    return true;
  } catch (const protozero::exception&) {
    return false;
  }
}

ChakraFile read_chakra_file(std::string_view bytes, const std::string& name) {
  ChakraFile file{name};
  if (const std::optional<pbf_reader> first = take_message(bytes); !first || !is_global_metadata(*first)) {
    throw InputError(
        fmt::format("'{}' is truncated before its first node, or is not a Chakra trace in protobuf. PyTorch's JSON has "
                    "to go through chakra_trace_link and chakra_converter first",
                    name));
  }
  const auto place = [&] { return file.nodes.empty() ? "at its first node" : "after " + file.nodes.back().label(); };
  while (!bytes.empty()) {
    const std::optional<pbf_reader> message = take_message(bytes);
    if (!message) throw InputError(fmt::format("'{}' is truncated {}", name, place()));
    ChakraNode node;
    try {
      const std::string_view inputs = read_node(*message, node);
      if (node.name.find("process_group:init") != std::string::npos) read_process_groups(inputs, file.groups);
    } catch (const protozero::exception&) {
      throw InputError(fmt::format("'{}' is damaged {}", name, place()));
    } catch (const InputError& error) {
      file.fail(node, error.what());
    }
    file.nodes.push_back(std::move(node));
  }
  if (file.nodes.empty()) throw InputError(fmt::format("'{}' has no nodes. It may be truncated", name));
  std::ranges::stable_sort(file.nodes, {}, &ChakraNode::id);
  const auto twice = std::ranges::adjacent_find(file.nodes, {}, &ChakraNode::id);
  if (twice != file.nodes.end()) file.fail(*twice, "another node has the same id");
  return file;
}

}  // namespace

std::string ChakraNode::label() const {
  return name.empty() ? fmt::format("node {}", id) : fmt::format("node {} ({})", id, in_quotes(name));
}

void ChakraFile::fail(const ChakraNode& node, const std::string& problem) const {
  throw InputError(fmt::format("'{}', {}: {}", name, node.label(), problem));
}

ChakraFile ChakraFiles::read(int rank) const { return read_chakra_file(bytes(rank), name(rank)); }

std::string ChakraFiles::place(int rank, int node) const {
  return fmt::format("'{}', {}", name(rank), read(rank).nodes.at(node).label());
}

void ChakraFiles::fail(int rank, int node, const std::string& problem) const {
  const ChakraFile file = read(rank);
  file.fail(file.nodes.at(node), problem);
}

}  // namespace clustersim
