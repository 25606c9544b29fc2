#include "analysis/files/hdf5/stored_file.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <limits>
#include <map>
#include <system_error>

#include "analysis/files/checksum.h"
#include "analysis/files/hdf5/reading.h"
#include "analysis/results/json.h"
#include "sim/error.h"

namespace clustersim {
namespace {

constexpr std::string_view code_description = "A row of /names/";

auto reading_from(const StoredFile& file, const auto& read) {
  try {
    return read();
  } catch (const hdf5::Error& error) {
    file.refuse_as_damaged(error.what());
  }
}

hdf5::Handle open_stored(const std::string& path) {
  if (access(path.c_str(), R_OK) != 0) {
    throw InputError(fmt::format("Cannot read '{}': {}.", path, std::generic_category().message(errno)));
  }
  if (!std::filesystem::is_regular_file(path)) {
    throw InputError(fmt::format("Cannot read '{}': a trace or a sweep is a regular file.", path));
  }
  if (!passes_checksum(path)) throw hdf5::Error("its checksum does not match");
  hdf5::initialize();
  if (H5Fis_hdf5(path.c_str()) <= 0) {
    throw InputError(fmt::format(
        "'{}' is not an HDF5 file. 'clustersim run -o' writes a trace, and 'clustersim sweep -o' a sweep.", path));
  }
  return hdf5::open_file(path);
}

// A table is a group with a description. Tables lie at most two groups deep.
void find_tables(const hdf5::Handle& group, const std::string& prefix, std::vector<std::string>& tables) {
  for (const std::string& name : hdf5::members(group)) {
    const hdf5::Handle member = hdf5::open_object(group, name);
    if (!hdf5::is_group(member)) continue;
    if (hdf5::has_attribute(member, "description")) {
      tables.push_back(prefix + name);
    } else if (prefix.empty()) {
      find_tables(member, name + '/', tables);
    }
  }
}

std::vector<std::string> names_of_codes(const std::vector<std::int64_t>& codes, const std::vector<std::string>& names) {
  std::vector<std::string> texts;
  texts.reserve(codes.size());
  for (const std::int64_t code : codes) {
    if (code >= std::ssize(names)) throw hdf5::Error(fmt::format("the code {} has no name", code));
    texts.push_back(code < 0 ? "" : names[code]);
  }
  return texts;
}

}  // namespace

struct StoredFile::Open {
  hdf5::Handle file;
  std::map<std::string, std::vector<std::string>> names;  // by table, once they are needed

  const std::vector<std::string>& names_in(const std::string& table) {
    if (const auto known = names.find(table); known != names.end()) return known->second;
    const hdf5::Handle dataset = hdf5::open_object(file, table + "/name");
    DataColumn::Values values = hdf5::read_values(dataset, 0, hdf5::length(dataset));
    auto* texts = std::get_if<std::vector<std::string>>(&values);
    if (texts == nullptr) throw hdf5::Error(fmt::format("/{} does not hold text", table));
    return names[table] = std::move(*texts);
  }
};

StoredFile::StoredFile(std::string path) : path_(std::move(path)), open_(std::make_unique<Open>()) {
  reading_from(*this, [&] {
    open_->file = open_stored(path_);
    check_format();
    find_tables(hdf5::open_object(open_->file, "/"), "", tables_);
  });
}

StoredFile::~StoredFile() = default;

void StoredFile::check_format() {
  const std::string name = hdf5::has_attribute(open_->file, "format") ? text_attribute("format") : "";
  is_sweep_ = name == sweep_format.name;
  if (!is_sweep_ && name != trace_format.name) {
    throw InputError(fmt::format("'{}' is an HDF5 file, but not a clustersim trace or sweep.", path_));
  }
  const std::int64_t known = (is_sweep_ ? sweep_format : trace_format).version[0];
  const std::vector<std::int64_t> version = integer_attribute("format_version", 2);
  if (version[0] != known) {
    throw InputError(
        fmt::format("'{}' has format version {}.{}, and this program reads version {}.x. Use {} clustersim.", path_,
                    version[0], version[1], known, version[0] > known ? "a newer" : "an older"));
  }
}

void StoredFile::refuse_as_damaged(std::string_view cause) const {
  if (cause.ends_with('.')) cause.remove_suffix(1);
  if (cause.find("truncated file") != std::string_view::npos) {
    throw InputError(fmt::format("'{}' is truncated: its end is missing. Copy it or write it again.", path_));
  }
  throw InputError(fmt::format("'{}' is damaged or truncated ({}). Copy it or write it again.", path_, cause));
}

std::string StoredFile::text_attribute(const std::string& name) const {
  return reading_from(*this, [&] { return hdf5::read_text_attribute(open_->file, name); });
}

std::vector<std::int64_t> StoredFile::integer_attribute(const std::string& name, std::size_t size) const {
  return reading_from(*this, [&] { return hdf5::read_integer_attribute(open_->file, name, size); });
}

std::string StoredFile::text(const std::string& name) const {
  const auto values =
      reading_from(*this, [&] { return hdf5::read_values(hdf5::open_object(open_->file, name), 0, 1); });
  const auto* texts = std::get_if<std::vector<std::string>>(&values);
  if (texts == nullptr) refuse_as_damaged(fmt::format("/{} is not text", name));
  return texts->front();
}

Figures StoredFile::summary() const {
  std::optional<Figures> summary = parse_figures(text("summary"));
  if (!summary) refuse_as_damaged("/summary is not a JSON object");
  return std::move(*summary);
}

Seconds StoredFile::makespan() const {
  const Figures figures = summary();
  const Figure* makespan = find_figure(figures, "makespan_s");
  const auto* seconds = makespan != nullptr ? std::get_if<double>(&makespan->value) : nullptr;
  if (seconds == nullptr) refuse_as_damaged("/summary has no makespan_s");
  return Seconds{*seconds};
}

std::size_t StoredFile::rows(const std::string& table) const {
  return reading_from(*this, [&] {
    const hdf5::Handle group = hdf5::open_object(open_->file, table);
    const std::vector<std::string> columns = hdf5::members(group);
    return columns.empty() ? 0 : hdf5::length(hdf5::open_object(group, columns.front()));
  });
}

bool StoredFile::has(std::string_view table) const { return std::ranges::find(tables_, table) != tables_.end(); }

DataTable StoredFile::read(const std::string& table) const {
  DataTable whole;
  read(table, [&](DataTable& all) { whole = std::move(all); }, std::numeric_limits<std::size_t>::max());
  return whole;
}

void StoredFile::read(const std::string& table, const std::function<void(DataTable&)>& take,
                      std::size_t batch_rows) const {
  if (!has(table)) throw InputError(fmt::format("'{}' has no table '{}'.{}", path_, table, suggest(table, tables_)));
  reading_from(*this, [&] {
    const hdf5::Handle group = hdf5::open_object(open_->file, table);
    DataTable batch{table, hdf5::read_text_attribute(group, "description")};
    std::vector<hdf5::Handle> datasets;
    std::size_t rows = 0;
    for (const std::string& name : hdf5::members(group)) {
      const hdf5::Handle& dataset = datasets.emplace_back(hdf5::open_object(group, name));
      rows = hdf5::length(datasets.front());
      if (hdf5::length(dataset) != rows) throw hdf5::Error(fmt::format("the columns of /{} differ in length", table));
      batch.columns.push_back(
          {name, hdf5::read_text_attribute(dataset, "units"), hdf5::read_text_attribute(dataset, "description")});
    }
    for (std::size_t first = 0; first == 0 || first < rows; first += batch_rows) {
      for (std::size_t i = 0; i < datasets.size(); ++i) {
        DataColumn& column = batch.columns[i];
        column.values = hdf5::read_values(datasets[i], first, std::min(batch_rows, rows - first));
        const auto* codes = std::get_if<std::vector<std::int64_t>>(&column.values);
        if (codes == nullptr || !column.description.starts_with(code_description)) continue;
        // A category that nothing used has no table.
        const std::string names = "names/" + column.description.substr(code_description.size());
        column.values = has(names) ? names_of_codes(*codes, open_->names_in(names)) : names_of_codes(*codes, {});
      }
      take(batch);
    }
  });
}

void StoredFile::each_row(const std::string& table, const std::function<void(const DataRow&)>& take) const {
  if (!has(table)) return;
  read(table, [&](const DataTable& batch) {
    for (std::size_t i = 0; i < batch.rows(); ++i) take({batch, i});
  });
}

}  // namespace clustersim
