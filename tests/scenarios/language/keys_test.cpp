// The rules of the language, on keys that belong to no real scenario.
#include "scenarios/language/keys.h"

#include "scenarios/keys/read_keys.h"
#include "scenarios/text/input_file.h"
#include "scenarios/text/quantity.h"
#include "sim/random.h"
#include "tests/support/catch.h"

namespace clustersim {
namespace {

struct Sample {
  Bytes size;
  Bandwidth rate;
  Seconds time;
  FlopRate flops;
  Frequency frequency;
  Power power;
  Money price, other_price;
  Quantity<0, 0, 0, -1, 1> tariff;
  int count = 1;
  double share = 0;
  double ratio = 1;
  bool flag = false;
  std::string text;
  std::vector<int> list;
  std::vector<Named<int>> named;
  Distribution length{1.0};
};

void declare(Keys& keys, Sample& sample) {
  keys.optional("size", sample.size, "");
  keys.optional("rate", sample.rate, "");
  keys.optional("time", sample.time, "");
  keys.optional("flops", sample.flops, "");
  keys.optional("frequency", sample.frequency, "");
  keys.optional("power", sample.power, "");
  keys.optional("price", sample.price, "");
  keys.optional("other_price", sample.other_price, "");
  keys.optional("tariff", sample.tariff, "");
  keys.optional("count", sample.count, "").at_least(1);
  keys.optional("share", sample.share, "").share();
  keys.optional("ratio", sample.ratio, "").or_ratio();
  keys.optional("flag", sample.flag, "");
  keys.optional("text", sample.text, "");
  keys.optional("list", sample.list, "").or_single();
  keys.optional("named", sample.named, "");
  keys.optional("length", sample.length, "").in(Seconds{});
}

Sample sample(const std::string& text) { return read_yaml<Sample>(text); }

std::string resolved_sample(const std::string& text) {
  Sample value;
  return read_keys(text, [&](Keys& keys) { declare(keys, value); });
}

TEST_CASE("a quantity is read in base units") {
  CHECK(sample("rate: 400 Gb/s").rate.value == 50e9);
  CHECK(sample("rate: 400Gbps").rate.value == 50e9);
  CHECK(sample("rate: 3.35 TB/s").rate.value == 3.35e12);
  CHECK(sample("rate: 900 GB/s bidirectional").rate.value == 450e9);
  CHECK(sample("size: 80 GB").size.value == 80e9);
  CHECK(sample("size: 1 GiB").size.value == 1073741824);
  CHECK(sample("size: 1e3 kB").size.value == 1e6);
  CHECK(sample("size: 2EB").size.value == 2e18);
  CHECK(sample("size: 0").size.value == 0);
  CHECK(sample("time: 5 us").time.value == 5e-6);
  CHECK(sample("time: 5 \u00b5s").time.value == 5e-6);
  CHECK(sample("time: 30 d").time.value == 2592000);
  CHECK(sample("flops: 989 TFLOP/s").flops.value == 989e12);
  CHECK(sample("flops: 989 TFLOPS").flops.value == 989e12);
  CHECK(sample("flops: 989 tflops").flops.value == 989e12);
  CHECK(sample("frequency: 40 /s").frequency.value == 40);
  CHECK(sample("frequency: 3/h").frequency.value == 3.0 / 3600);
  CHECK(sample("power: 700 W").power.value == 700);
  CHECK(sample("price: 30000 EUR").price.value == 30000);
  CHECK_THAT(sample("tariff: 0.36 USD/kWh").tariff.value, WithinRel(1e-7, 1e-15));
}

TEST_CASE("a number is decimal however it is spelt") {
  CHECK(sample("count: 010").count == 10);
  CHECK(sample("count: 1_000").count == 1000);
  CHECK(sample("count: 1e6").count == 1000000);
  CHECK(sample("count: 8.0").count == 8);
  CHECK(sample("share: 7%").share == 0.07);
  CHECK(sample("ratio: '3:2'").ratio == 1.5);
  CHECK(sample("ratio: 3:1").ratio == 3);
  CHECK(sample("list: 4").list == std::vector{4});
}

TEST_CASE("a wrong value says what would be right") {
  const auto [text, message] = GENERATE(table<std::string, std::string>({
      {"rate: 400", "text:1:7: a data rate needs its unit. Write, for example, '400 Gb/s' or '400 GB/s'"},
      {"rate: 400 gb/s", "could mean '400 Gb/s' or '400 GB/s'"},
      {"rate: 400 gbps", "could mean '400 Gbps' or '400 GBps'"},
      {"rate: 400 GB", "'GB' is not a unit of data rate"},
      {"size: 80 G", "'80 GB' or '80 GiB'"},
      {"size: 1 GB bidirectional", "not a unit of size"},
      {"time: 5 m", "'5 ms', '5 s', '5 min'"},
      {"time: -1 s", "must be at least 0 s"},
      {"time: 1,5 h", "1.5"},
      {"size: 1e308 GB", "out of range"},
      {"{price: 1 USD, other_price: 1 EUR}", "one currency"},
      {"count: 0", "'count' must be at least 1, not 0"},
      {"count: 1.5", "a whole number"},
      {"count: 3000000000", "at most 2147483647"},
      {"count: 1e999", "out of range"},
      {"count: .nan", "expected a number"},
      {"count: .", "expected a number"},
      {"count: .inf", "expected a number"},
      {"count: 0x10", "expected a number"},
      {"count: 8k", "in full"},
      {"count: 50%", "not a share"},
      {"count: [1]", "not a list"},
      {"count: {uniform: [1, 2]}", "stream's template"},
      {"count:", "'count' has no value"},
      {"share: 75", "at most 1 (or 100%)"},
      {"ratio: '3:0'", "expected a ratio"},
      {"flag: 1", "true or false"},
      {"cuont: 1", "unknown key 'cuont'. Did you mean 'count'?"},
      {"Count: 1", "Did you mean 'count'?"},
      {"length: {uniform: [2 s, 1 s]}", "low end"},
      {"length: {exponential: 0}", "above 0"},
      {"length: {exponental: 1 s}", "Did you mean 'exponential'?"},
      {"length: {lognormal: {mean: 1 s, sigma: 1}}", "unknown key 'mean'"},
      {"length: {choice: {1 s: 0}}", "weight above 0"},
      {"length: {choice: {1 min: 1, 60 s: 1}}", "already"},
  }));
  CAPTURE(text);
  CHECK_THROWS_WITH(sample(text), says(message));
}

TEST_CASE("text that YAML would misread is refused with its cause") {
  const auto [text, message] = GENERATE(table<std::string, std::string>({
      {"count: 1\ncount: 2", "text:2:1: duplicate key 'count'"},
      {"named:\n\ta: 1", "text:2:1: this line is indented with a tab"},
      {"count:1\nflag: true", "text:1:6: put a space after the colon"},
      {"flag: true\ncount:1", "text:2:1: put a space after the colon"},
      {"named: {a:1}", "put a space after the colon"},
      {"named:\n  a:1", "space after the colon"},
      {"list: [1,000]", "a comma ends a value"},
      {"{count: 1,500}", "a comma ends a value"},
      {"text: \"open\ncount: 2\n", "text:1:7: this quote is never closed"},
      {"text: 'open\ncount: 2", "quote"},
      {"count: 1\n---\ncount: 2", "text:3:1: this comes after the end"},
      {"count: 1\n---\n---\ncount: 2", "after the end"},
      {"{count: 1} flag: true", "text:1:"},
      {"  count: 1\nflag: true", "after the end"},
      {",", "after the end"},
      {"list: &a [*a]", "inside its own anchor"},
      {"list: *nowhere", "anchor"},
      {"list: [1, 2", "brackets"},
      {"text: !include other.yaml", "tags are not supported"},
      {"```yaml\ncount: 1\n```", "text:1:1: ``` is Markdown's fence"},
      {"{\n  // note\n  \"count\": 1}", "text:2:3: a comment starts with #"},
      {"<<: 1", "'<<' takes a map"},
      {"list: " + std::string(100, '[') + std::string(100, ']'), "64 levels"},
      {"list: " + std::string(100000, '['), "64 levels"},
      {std::string("count: 1\n\x01"), "line 2 holds a control character"},
  }));
  CAPTURE(text.substr(0, 100));
  CHECK_THROWS_WITH(sample(text), says(message));
}

TEST_CASE("an alias bomb is refused") {
  std::string text = "a0: &a0 [1, 1]\n";
  for (int i = 1; i < 40; ++i) {
    const std::string below = "*a" + std::to_string(i - 1);
    text.append("a" + std::to_string(i))
        .append(": &a" + std::to_string(i))
        .append(" [" + below)
        .append(", " + below + "]\n");
  }
  CHECK_THROWS_WITH(sample(text), says("aliases are expanded"));
}

TEST_CASE("an error quotes its line, with a caret that counts characters") {
  CHECK_THROWS_WITH(sample("flag: true\n{}"), says("text:2:"));
  CHECK_THROWS_WITH(sample("# a comment\nnamed: {caf\u00e9: x}\n"),
                    "text:2:15: expected a number, not 'x'\n"
                    "  2 | named: {caf\u00e9: x}\n"
                    "    |               ^");
}

TEST_CASE("a file reads the same however it was saved") {
  const std::string clean = "text: caf\u00e9\nnamed:\n  a: 1\nsize: 80 GB\n";
  std::string little_endian = "\xff\xfe";
  std::string big_endian;
  const std::string latin1 = "text: caf\xe9\nnamed:\n  a: 1\nsize: 80 GB\n";
  for (const char letter : latin1) {
    little_endian += {letter, '\0'};
    big_endian += {'\0', letter};
  }
  const std::string saved = GENERATE_COPY(
      "\ufeff" + clean, latin1, little_endian, big_endian, "---\n" + clean + "...\n", clean + "---\n# nothing\n",
      "text: caf\u00e9\r\nnamed:\r\n  a: 1\r\nsize: 80 GB\r\n", "text: caf\u00e9\rnamed:\r  a: 1\rsize: 80 GB",
      "text:\tcaf\u00e9 \t\n\t\nnamed:\n\u00a0\u00a0a:\u00a01\nsize: 80\u202fGB\n\n",
      "{\n\t\"text\":\"caf\\u00e9\",\n\t\"named\": {\"a\":1},\n\t\"size\": \"80 GB\"\n}");
  CHECK(resolved_sample(input_from_bytes(saved, "saved").text) == resolved_sample(clean));
}

TEST_CASE("one accent reads the same in a short file, in prose and in a table of numbers") {
  std::string rows;
  for (int row = 0; row < 100; ++row) rows += std::to_string(row * 7919) + ";8;3600\n";
  const std::string rest = GENERATE_COPY(std::string(), std::string(" is the name of the user of the job\n"), rows);
  CHECK(input_from_bytes("M\u00fcller" + rest, "saved").text == "M\u00fcller" + rest);
  CHECK(input_from_bytes("M\xfcller" + rest, "saved").text == "M\u00fcller" + rest);
  CHECK(input_from_bytes(rest + "Jos\xe9", "saved").text == rest + "Jos\u00e9");
}

TEST_CASE("a merge key gives way to the map's own keys, then to earlier maps") {
  const Sample read = sample("named: {<<: [{a: 1, b: 2}, {b: 3, c: 4}], a: 5}");
  std::string listed;
  for (const auto& [name, value] : read.named) listed += name + std::to_string(value);
  CHECK(listed == "b2c4a5");
}

TEST_CASE("distributions are read with the key's unit") {
  CHECK(sample("length: 2 min").length.mean() == 120);
  CHECK(sample("length: {uniform: [1 min, 3 min]}").length.mean() == 120);
  CHECK(sample("length: {exponential: 2 min}").length.mean() == 120);
  CHECK(sample("length: {lognormal: {median: 2 min, sigma: 0}}").length.mean() == 120);
  CHECK(sample("length: {choice: {1 min: 3, 5 min: 1, 1 h: 0}}").length.mean() == 120);
}

TEST_CASE("resolved values are readable") {
  const std::string text =
      resolved_sample("{size: 8e10 B, rate: 3350 GB/s, time: 3600 s, frequency: 3 /h, price: 5 EUR}");
  for (const char* line :
       {"size: 80 GB\n", "rate: 3.35 TB/s\n", "time: 1 h\n", "frequency: 3 /h\n", "price: 5 EUR\n"}) {
    CHECK_THAT(text, says(line));
  }
  CHECK(print_quantity(0x1p30, dimension_of(Bytes{}), "") == "1 GiB");
  CHECK(print_quantity(50e9, dimension_of(Bandwidth{}), "", true) == "400 Gb/s");
}

TEST_CASE("any number is printed so that it reads back exactly") {
  RandomStream random(1, "numbers");
  std::string currency = "USD";
  for (const Dimension dimension :
       {Dimension{}, dimension_of(Bytes{}), dimension_of(Seconds{}), dimension_of(Bandwidth{}),
        dimension_of(Frequency{}), dimension_of(Money{1} / Energy{1})}) {
    for (int i = 0; i < 300; ++i) {
      const double digits = i % 2 == 0 ? random.uniform() : static_cast<double>(random.between(1, 5000));
      const double value = digits * std::pow(10, random.between(-15, 20));
      REQUIRE(parse_quantity(print_quantity(value, dimension, currency), dimension, currency) == value);
    }
  }
}

TEST_CASE("any text survives the resolved scenario") {
  const std::string text = GENERATE("null", "~", "no", "010", "a: b", "# x", "- x", "\\\"q\\\"", "back\\\\slash", " x ",
                                    "two\\nlines", "*x", "\\u00a0", "[[[", "it's", "\u65e5\u672c");
  const std::string given = "text: \"" + text + "\"";
  CHECK(sample(resolved_sample(given)).text == sample(given).text);
}

// The examples of FIPS 180-4.
TEST_CASE("SHA-256 gives the standard's digests") {
  CHECK(sha256("") == "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855");
  CHECK(sha256("abc") == "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
  CHECK(sha256("abcdbcdecdefdefgefghfghighijhijkijkljklmklmnlmnomnopnopq") ==
        "248d6a61d20638b8e5c026930c3e6039a33ce45964ff2167f6ecedd419db06c1");
  CHECK(sha256(std::string(1'000'000, 'a')) == "cdc76e5c9914fb9281a1c7e284d73e67f1809a48a497200e046d39ccc7112cd0");
}

}  // namespace
}  // namespace clustersim
