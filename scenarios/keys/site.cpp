#include "scenarios/keys/builtin.h"
#include "sim/error.h"

namespace clustersim {

void declare(Keys& keys, RackSpec& rack) {
  keys.optional("units", rack.units, "Its height.").between(1, 1000);
  keys.optional("power_limit", rack.power_limit, "What its feed gives.").at_least(1).default_is("no limit");
  keys.optional("cooling_limit", rack.cooling_limit, "The heat that can be taken out of it.")
      .at_least(1)
      .default_is("40 kW with air, 70 kW with rear doors, 140 kW with direct liquid, 200 kW with immersion");
  keys.optional("servers", rack.servers,
                "How many it holds, unless they have an `nvlink_rack`. GPUs throttle if that is more than it can cool.")
      .between(1, 1000)
      .or_auto()
      .default_is("as many as its units, feed and cooling allow");
  keys.optional("rent", rack.rent, "For its floor space, such as `12000 USD/year`.");
}

void declare(Keys& keys, Circuit& circuit) {
  keys.optional("volts", circuit.volts, "Between lines.").between(1, 1e5);
  keys.optional("phases", circuit.phases, "1 or 3.").between(1, 3);
  keys.optional("amps", circuit.amps, "The breaker's rating, of which a rack may draw 80%.")
      .at_least(1)
      .default_is("no limit");
  keys.after([&circuit] {
    if (circuit.phases == 2) throw InputError("a circuit has 1 phase or 3", {"phases"});
  });
}

void declare(Keys& keys, Supplies& supplies) {
  const Registry<Redundancy> schemes{
      {"none", Redundancy::none}, {"n+1", Redundancy::one_more}, {"2n", Redundancy::twice}};
  keys.optional("rating", supplies.rating, "Of one.").at_least(1);
  keys.optional("headroom", supplies.headroom, "The share that is added to the server's peak.").share();
  keys.optional("redundancy", supplies.redundancy, schemes, "Spare supplies: none, one, or as many again.");
}

void declare(Keys& keys, SiteSpec& site) {
  keys.optional("cooling", site.cooling, cooling_kinds(), "Sets the defaults of `pue` and `rack.cooling_limit`.")
      .default_is("air, or direct-liquid when an NVLink domain spans servers");
  keys.optional("pue", site.pue, "The site's power over that of its computers.")
      .between(1, 10)
      .default_is("1.5 with air, 1.25 with rear doors, 1.15 with direct liquid, 1.08 with immersion");
  keys.optional("inlet_celsius", site.inlet_celsius, "GPUs throttle when air is over 30, or liquid over 45.")
      .between(-50, 80)
      .default_is("cool enough");
  keys.optional("power_limit", site.power_limit, "At the meter, with cooling. A higher peak gives a warning.")
      .positive()
      .default_is("no limit");
  keys.optional("cap_to_limit", site.cap_to_limit, "Cap the GPUs' power so that the peak is within `power_limit`.");
  keys.optional("racks", site.racks, "How many there is room for. Needing more gives a warning.")
      .at_least(1)
      .default_is("no limit");
  keys.optional("rack", site.rack, "Each rack.");
  keys.optional("circuit", site.circuit, "Each rack's circuit.");
  keys.optional("supplies", site.supplies, "Each server's power supplies.");
  keys.optional("life", site.life, "Over which the cluster is paid for.").at_least(1).at_most(longest_time.value);
  keys.optional("utilization", site.utilization, "The share of GPU time that jobs hold over that life.")
      .positive()
      .share()
      .default_is("the run's for the total, and 100% for a job's cost");
  keys.optional("electricity", site.electricity, "Its price.").default_is("0.10 USD/kWh");
  keys.optional("maintenance", site.maintenance, "Each year, as a share of the hardware's price.").share();
  keys.optional("staff", site.staff, "And any other running cost, such as `150000 USD/year`.");
  keys.optional("facility", site.facility, "Paid once: building work, cooling plant, installation.");
  keys.optional("discount_rate", site.discount_rate, "A year, for the present value, by which designs are ranked.")
      .share();
  keys.optional("resale", site.resale, "What the hardware sells for at the end of its life, as a share of its price.")
      .share();
  keys.after([&site] {
    if (site.cap_to_limit && !site.power_limit) throw InputError("give the 'power_limit' to cap to", {"cap_to_limit"});
  });
}

void declare(Keys& keys, CloudSpec& cloud) {
  keys.optional("price", cloud.price, "The rent of one GPU, such as `2.95 USD/h`.")
      .positive()
      .default_is("each GPU's `rental_price`");
  keys.optional("burst_after", cloud.burst_after, "A job that has waited this long runs on rented GPUs.")
      .at_most(longest_time.value)
      .default_is("never");
  keys.optional("startup", cloud.startup, "From renting GPUs until the job starts on them. It is billed.")
      .at_most(longest_time.value);
  keys.optional("max_gpus", cloud.max_gpus, "The most that are rented at once.").default_is("no limit");
}

}  // namespace clustersim
