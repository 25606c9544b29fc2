#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "scenarios/text/tree.h"

namespace clustersim {

constexpr std::size_t most_yaml_bytes = 16'000'000;
constexpr std::size_t most_table_bytes = 1'000'000'000;

// Takes UTF-8 with any line ends. Throws InputError for a control character.
InputFile input_from_text(std::string text, const std::string& name);
// The same for a file's bytes, in UTF-8, UTF-16 or Latin-1.
InputFile input_from_bytes(const std::string& bytes, const std::string& name);
// What a file holds, unpacked if it is gzipped. The path "-" is standard input. Throws InputError, also for more lines
// than a table may have.
std::string read_bytes(const std::string& path, std::size_t most_bytes);
// The same, as text.
InputFile read_input_file(const std::string& path, std::size_t most_bytes);

// In hexadecimal, as sha256sum prints it.
std::string sha256(std::string_view bytes);

// The path that `tree` holds, which is relative to the file that it is in.
std::string path_named_by(const Tree& tree);
std::string stem_of(const InputFile& file);
// "FILE:LINE"
std::string file_and_line(const InputFile& file, std::size_t offset);
// As an object, or a list of them.
bool starts_as_json(std::string_view text);

// Whether a byte of UTF-8 continues a character.
constexpr bool continues_character(char byte) { return (static_cast<unsigned char>(byte) & 0xc0U) == 0x80U; }
constexpr bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
constexpr bool is_control(char letter) { return static_cast<unsigned char>(letter) < ' ' || letter == '\x7f'; }
constexpr bool is_binary(char letter) { return is_control(letter) && letter != '\n' && letter != '\t'; }

std::string_view trimmed(std::string_view text);
std::string lower_case(std::string_view text);
void replace_all(std::string& text, std::string_view from, std::string_view to);
// The tokens between any of the `separators`, without empty ones.
std::vector<std::string_view> split(std::string_view text, std::string_view separators);
// In quotes, and cut short if it is long.
std::string in_quotes(std::string_view text);

}  // namespace clustersim
