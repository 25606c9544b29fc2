#include "scenarios/text/input_file.h"

#include <fmt/format.h>
#include <nettle/sha2.h>
#include <uniconv.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <system_error>
#include <utility>

#include "sim/units.h"

namespace clustersim {
namespace {

constexpr std::int64_t most_table_lines = 30'000'000;

[[noreturn]] void refuse_file(const std::string& path, const std::string& reason) {
  throw InputError(fmt::format("cannot read '{}': {}", path, reason));
}

[[noreturn]] void refuse_size(const std::string& path, std::size_t most_bytes) {
  refuse_file(path, "it is larger than the limit of " + human(Bytes{static_cast<double>(most_bytes)}));
}

// A workbook is a zip archive, or from before 2007 a compound file.
void refuse_workbook(std::string_view bytes, const std::string& name) {
  constexpr std::array<std::string_view, 5> extensions{".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"};
  const bool by_name = std::ranges::count(extensions, lower_case(std::filesystem::path(name).extension().string())) > 0;
  if (!by_name && !bytes.starts_with("PK\x03\x04") && !bytes.starts_with("\xd0\xcf\x11\xe0")) return;
  refuse_file(name, fmt::format("it is a spreadsheet workbook{}. Save the sheet as CSV, and give that .csv file",
                                by_name ? "" : ", or an archive to unpack"));
}

// Which UTF-16 a file is in, by its first bytes, or null.
const char* utf16_of(std::string_view bytes) {
  if (bytes.starts_with("\xfe\xff") || bytes.starts_with('\0')) return "UTF-16BE";
  return bytes.starts_with("\xff\xfe") || (bytes.size() > 1 && bytes[1] == '\0') ? "UTF-16LE" : nullptr;
}

// libunistring tells UTF-8 from Latin-1, but must be told of UTF-16. The detectors that also know UTF-16, ICU's and
// uchardet, go by statistics, and misread short files and tables of numbers.
std::string decode_text(const std::string& bytes, const std::string& name) {
  const char* utf16 = utf16_of(bytes);
  // With the string's final NUL, or a last Latin-1 letter would pass for UTF-8 that was cut short, and be dropped.
  const std::size_t nul = utf16 != nullptr ? 0 : 1;
  std::size_t size = 0;
  const std::unique_ptr<std::uint8_t, void (*)(void*)> text(
      u8_conv_from_encoding(utf16 != nullptr ? utf16 : "autodetect_utf8", iconveh_question_mark, bytes.c_str(),
                            bytes.size() + nul, nullptr, nullptr, &size),
      std::free);
  if (!text) refuse_file(name, std::generic_category().message(errno));
  return {text.get(), text.get() + size - nul};
}

// A tool's output that was captured from a terminal has colours and underlining, such as ESC [ 4 m.
std::string without_terminal_styles(std::string text) {
  std::string plain;
  std::size_t done = 0;
  for (std::size_t at = text.find("\x1b["); at != std::string::npos; at = text.find("\x1b[", done)) {
    const std::size_t end = text.find_first_not_of("0123456789;", at + 2);
    if (end == std::string::npos || (text[end] != 'm' && text[end] != 'K')) break;
    plain.append(text, done, at - done);
    done = end + 1;
  }
  if (done > 0) text = plain.append(text, done);
  return text;
}

// Counts the ends of lines in a file's bytes, whether they are CR, LF or both, and in UTF-16 too.
class LineCounter {
 public:
  // Each chunk but the last has an even size.
  void add(std::string_view chunk) {
    if (std::exchange(is_first_, false)) utf16_ = utf16_of(chunk);
    const std::size_t low = utf16_ != nullptr && std::string_view(utf16_).ends_with("BE") ? 1 : 0;
    const auto count = [&](char letter) {
      std::int64_t found = 0;
      for (std::size_t at = chunk.find(letter); at < chunk.size(); at = chunk.find(letter, at + 1)) {
        if (utf16_ == nullptr || (at % 2 == low && (at ^ 1) < chunk.size() && chunk[at ^ 1] == 0)) ++found;
      }
      return found;
    };
    feeds_ += count('\n');
    returns_ += count('\r');
  }

  std::int64_t lines() const { return std::max(feeds_, returns_); }

 private:
  bool is_first_ = true;
  const char* utf16_ = nullptr;
  std::int64_t feeds_ = 0, returns_ = 0;
};

// Gives `take` the rest of the stream in chunks, until it is past a limit.
void read_chunks(gzFile stream, const std::string& path, std::size_t most_bytes, const auto& take) {
  std::array<char, 16384> buffer{};
  LineCounter counter;
  for (std::size_t size = 0; gzeof(stream) == 0;) {
    const std::string_view chunk(buffer.data(), gzfread(buffer.data(), 1, buffer.size(), stream));
    int error = Z_OK;
    gzerror(stream, &error);
    if (error == Z_ERRNO) refuse_file(path, std::generic_category().message(errno));
    if (error != Z_OK)
      refuse_file(path, error == Z_BUF_ERROR ? "its gzip data is cut short" : "its gzip data is damaged");
    size += chunk.size();
    if (size > most_bytes) refuse_size(path, most_bytes);
    counter.add(chunk);
    if (counter.lines() > most_table_lines) {
      refuse_file(path, fmt::format("a table has at most {} lines", human(double{most_table_lines})));
    }
    take(chunk);
  }
}

}  // namespace

std::string sha256(std::string_view bytes) {
  sha256_ctx context{};
  std::array<std::uint8_t, SHA256_DIGEST_SIZE> digest{};
  sha256_init(&context);
  sha256_update(&context, bytes.size(), reinterpret_cast<const std::uint8_t*>(bytes.data()));
  sha256_digest(&context, digest.size(), digest.data());
  return fmt::format("{:02x}", fmt::join(digest, ""));
}

InputFile input_from_text(std::string text, const std::string& name) {
  text = without_terminal_styles(std::move(text));
  replace_all(text, "\ufeff", "");
  replace_all(text, "\r\n", "\n");
  replace_all(text, "\r", "\n");
  if (text.ends_with('\x1a')) text.pop_back();  // DOS's end of file
  const auto control = std::ranges::find_if(text, [](char letter) { return is_binary(letter); });
  if (control != text.end()) {
    refuse_file(name, fmt::format("line {} holds a control character, so it is not text. Save it as plain UTF-8",
                                  std::count(text.begin(), control, '\n') + 1));
  }
  return {.name = name, .text = std::move(text), .directory = std::filesystem::path(name).parent_path()};
}

InputFile input_from_bytes(const std::string& bytes, const std::string& name) {
  refuse_workbook(bytes, name);
  InputFile file = input_from_text(decode_text(bytes, name), name);
  file.sha256 = sha256(bytes);
  return file;
}

std::string read_bytes(const std::string& path, std::size_t most_bytes) {
  const std::unique_ptr<gzFile_s, int (*)(gzFile)> stream(
      path == "-" ? gzdopen(dup(STDIN_FILENO), "rb") : gzopen(path.c_str(), "rb"), gzclose);
  if (!stream) refuse_file(path, std::generic_category().message(errno));
  std::error_code no_size;
  const std::uintmax_t size = std::filesystem::file_size(path, no_size);
  std::string bytes;
  if (no_size) {
    most_bytes = std::min(most_bytes, most_table_bytes / 10);  // a pipe or a device may never end
  } else {
    if (size > most_bytes) refuse_size(path, most_bytes);
    if (size > most_table_lines) {
      // A first pass refuses too many lines without holding them.
      read_chunks(stream.get(), path, most_bytes, [](std::string_view /*chunk*/) {});
      if (gzrewind(stream.get()) != 0) refuse_file(path, std::generic_category().message(errno));
    }
    bytes.reserve(size);
  }
  read_chunks(stream.get(), path, most_bytes, [&](std::string_view chunk) { bytes += chunk; });
  return bytes;
}

InputFile read_input_file(const std::string& path, std::size_t most_bytes) {
  if (path == "-") return input_from_bytes(read_bytes(path, most_bytes), "<stdin>");
  InputFile file = input_from_bytes(read_bytes(path, most_bytes), path);
  std::error_code is_pipe;
  file.path = std::filesystem::canonical(path, is_pipe);
  if (is_pipe) file.path = std::filesystem::absolute(path);
  return file;
}

std::string path_named_by(const Tree& tree) {
  const std::string path = std::filesystem::path(tree.place.file ? tree.place.file->directory : "") / tree.text;
  return path == "-" ? "./-" : path;
}

std::string stem_of(const InputFile& file) {
  if (file.path.empty() && file.name.starts_with('<')) return "scenario";
  // Every Hugging Face model's file has this name.
  if (std::filesystem::path(file.path).filename() == "config.json") {
    return std::filesystem::path(file.path).parent_path().filename();
  }
  const std::filesystem::path name(file.name);
  return name.extension() == ".gz" ? name.stem().stem() : name.stem();
}

std::string file_and_line(const InputFile& file, std::size_t offset) {
  return fmt::format("{}:{}", file.name, std::ranges::count(std::string_view(file.text).substr(0, offset), '\n') + 1);
}

bool starts_as_json(std::string_view text) {
  text = trimmed(text);
  return trimmed(text.substr(text.starts_with('[') ? 1 : 0)).starts_with('{');
}

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(" \t\n")));
  return text.substr(0, text.find_last_not_of(" \t\n") + 1);
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return lower;
}

void replace_all(std::string& text, std::string_view from, std::string_view to) {
  std::string replaced;
  std::size_t done = 0;
  for (std::size_t at = text.find(from); at != std::string::npos; at = text.find(from, done)) {
    replaced.append(text, done, at - done).append(to);
    done = at + from.size();
  }
  if (done > 0) text = replaced.append(text, done);
}

std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
  std::array<bool, 256> separates{};
  for (const unsigned char letter : separators) separates[letter] = true;
  const auto is_separator = [&](unsigned char letter) { return separates[letter]; };
  std::vector<std::string_view> tokens;
  for (std::size_t start = 0, end = 0; start < text.size(); start = ++end) {
    while (end < text.size() && !is_separator(text[end])) ++end;
    if (end > start) tokens.push_back(text.substr(start, end - start));
  }
  return tokens;
}

std::string in_quotes(std::string_view text) {
  std::size_t shown = std::min<std::size_t>(text.size(), 60);
  while (shown > 0 && shown < text.size() && continues_character(text[shown])) --shown;
  std::string start(text.substr(0, shown));
  std::ranges::replace_if(start, is_control, ' ');
  return fmt::format("'{}{}'", start, shown < text.size() ? "..." : "");
}

}  // namespace clustersim
