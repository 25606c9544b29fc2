#include "sim/results/metrics.h"

#include "sim/registry.h"
#include "sim/results/wording.h"
#include "tests/support/catch.h"

namespace clustersim {
namespace {

struct Pump {
  std::optional<Statistic> lag;
  std::optional<Power> motor;
  Registry<Bandwidth> pipes;
};

Figures pump_figures(const Pump& pump, bool listing) {
  Metrics metrics(listing);
  metrics.add("lag", pump.lag, "Its lag.", Unit::seconds, Better::less);
  metrics.mark("lag.p99", Compared{"Lag"});
  if (metrics.gives(pump.motor.has_value())) metrics.add("motor", pump.motor, "Its motor.");
  metrics.by_name("pipes", "Its pipes.", pump.pipes,
                  [&](const auto& pipe) { metrics.add("rate", pipe.value, "Its rate.", Better::more); });
  return metrics.take();
}

}  // namespace

TEST_CASE("a figure's unit comes from its type, and not from its key") {
  const Figures figures{figure("count_s", 3), figure("size", Bytes{2e9}), figure("wait", Time::from_ns(1500))};
  CHECK(shown(figures, "count_s") == "3");
  CHECK(shown(figures, "size") == "2 GB");
  CHECK(shown(figures, "wait") == "1.5 us");
}

TEST_CASE("what is not known is null, and keeps its unit") {
  for (const Figure& unknown :
       {figure("t", Time::never()), figure("t", Seconds{not_known}), figure("t", std::optional<Seconds>())}) {
    CHECK(std::holds_alternative<std::monostate>(unknown.value));
    CHECK(unknown.metric.unit == Unit::seconds);
  }
}

TEST_CASE("a listing has every metric that a result may lack") {
  const Figures bare = pump_figures({}, false);
  CHECK(find_figure(bare, "motor") == nullptr);
  CHECK(find_figure(bare, "lag.p99") == nullptr);

  const Figures listing = pump_figures({}, true);
  CHECK(find_figure(listing, "motor")->metric.unit == Unit::watts);
  CHECK(find_figure(listing, "lag.p99")->metric.compared.heading == "Lag");
  CHECK(find_figure(listing, "lag.mean")->metric.better == Better::less);
  CHECK(find_figure(listing, "pipes.NAME.rate")->metric.help == "Its rate.");
}

TEST_CASE("stored figures get their metrics back from a listing") {
  Figures stored{{"lag", Figures{{"p99", 0.25}}}, {"pipes", Figures{{"main", Figures{{"rate", 5e9}}}}}, {"new_s", 2.0}};
  attach_metrics(stored, pump_figures({}, true));
  CHECK(shown(stored, "lag.p99") == "250 ms");
  CHECK(shown(stored, "pipes.main.rate") == "5 GB/s");
  CHECK(find_figure(stored, "new_s")->metric.unit == Unit::none);
}

}  // namespace clustersim
