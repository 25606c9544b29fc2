#include "scenarios/importers/csv.h"

#include "scenarios/text/dates.h"
#include "scenarios/text/input_file.h"
#include "tests/support/catch.h"

namespace clustersim {
namespace {

std::vector<double> table_cells(const std::string& text) {
  const InputFile file = input_from_bytes(text, "table.csv");
  CsvReader table(file, {{{"start_s"}}, {{"bytes", "size"}}, {{"note"}, false}});
  std::vector<double> cells;
  while (table.next_row()) cells.insert(cells.end(), {table.number(0), static_cast<double>(table.integer(1))});
  return cells;
}

TEST_CASE("a table reads the same however it was saved") {
  const std::string text =
      GENERATE("start_s,bytes\n1.125,2000\n0.5,1234567\n", "\ufeffstart_s,bytes\r\n1.125,2000\r\n0.5,1234567",
               "start_s;bytes\n1,125;2000\n0,5;1234567\n", "start_s;bytes\n1,125;2.000\n0,5;1.234.567\n",
               "start_s;bytes\n1,125;2\u00a0000\n0,5;1 234 567\n", "start_s\tbytes\n1.125\t2e3\n.5\t1_234_567\n",
               "\"start_s\",\"bytes\"\n\"1.125\",\"2,000\"\n\"0.5\",\"1,234,567\"\n",
               "start_s,bytes\n\"1,125\",2000\n\"0,5\",1234567\n", "sep=;\nstart_s;bytes\n1.125;2000\n0.5;1234567\n",
               "Traffic, in bytes\n\nStart (s) , BYTES\n 1.125 , 2000.0 \n,\n\n# a remark\n0.5,01234567\n\n",
               "// remark\n{\"start_s\": 1.125, \"bytes\": 2e3}\n{\"size\": \"1234567\", \"start_s\": 0.5}",
               "id,Size,note,start_s,\n0,2000,\"a, \"\"b\"\"\nc\",1.125,\n1,1234567,,0.5,,\n");
  CAPTURE(text);
  CHECK(table_cells(text) == std::vector<double>{1.125, 2000, 0.5, 1234567});
}

TEST_CASE("a table's fault has its line and cause") {
  const auto [text, message] = GENERATE(table<std::string, std::string>({
      {"", "this file is empty"},
      {"start_s,bytes\n#DIV/0!,1\n", "'#DIV/0!' could start a remark or a row"},
      {"start_s|bytes\n1|2\n3", "table.csv:3:1: this row is cut short"},
      {"[\n {\"start_s\": 1}]", "JSON list"},
      {"start_s,bytes" + std::string(10000, ','), "at most 10,000 columns"},
      {"0.5,2000\n", "needs a header that names start_s, bytes"},
      {"title\nstart_s,byte\n0.5,1\n", "table.csv:2:1: the table has no column 'bytes'"},
      {"start_s,bytes,Bytes\n", "two columns are named 'bytes'"},
      {"start_s,bytes\n0.5,1\n0.5,lots\n", "table.csv:3:5: 'bytes' must be a number, not 'lots'"},
      {"start_s,bytes\n0.5\n", "this row has no 'bytes'"},
      {"start_s,bytes\n0,5,2000\n", "3 cells but the header has 2"},
      {"start_s,bytes\n-1,1\n", "at least 0"},
      {"start_s,bytes\nnan,1\n", "must be a number"},
      {"start_s,bytes\n1,1.5\n", "whole number"},
      {"start_s,bytes\n1,\"2\n", "never closed"},
      {"start_s;bytes\n1,234;5\n", "could be a fraction or thousands"},
      {"start_s;bytes\n1;5.000\n", "could be a fraction or thousands"},
      {"start_s;bytes\n0,5;5\n0.5;5\n", "table.csv:3:1: '0.5' has the decimal mark '.'"},
  }));
  CAPTURE(text);
  CHECK_THROWS_WITH(table_cells(text), says(message));
}

TEST_CASE("a date is one instant however it is spelt") {
  const std::string text =
      GENERATE("2024-03-01 13:00:05.25", "2024-03-01T13:00:05.250Z", "2024/3/1 13:00:05,25",
               "2024-03-01T14:30:05.25+01:30", "2024-03-01 08:00:05.25 -0500", "01.03.2024 13:00:05.25",
               "1 Mar 2024 1:00:05.25 PM", "March 1, 2024 13:00:05.25 UTC", "01-Mar-2024 13:00:05.2500000");
  CAPTURE(text);
  // date -u -d '2024-03-01 13:00:05' +%s
  CHECK(parse_date(text) == Time::from_ns(1709298005'250'000'000));
}

TEST_CASE("a number is no date, and a doubtful date is refused") {
  for (const char* number : {"12", "0.5", "1e-3", "1.234.567", "1 234 567", "1,234.5", ""}) CHECK(!parse_date(number));
  CHECK_THROWS_WITH(parse_date("01/02/2024 10:00"), says("day or the month first"));
  CHECK_THROWS_WITH(parse_date("2023-02-29"), says("not a date"));
  CHECK_THROWS_WITH(parse_date("2024-03-01 25:00"), says("not a date"));
}

}  // namespace
}  // namespace clustersim
