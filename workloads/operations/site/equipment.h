#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "topology/cluster.h"
#include "workloads/operations/site/draw.h"
#include "workloads/operations/site/spec.h"

namespace clustersim {

// Built-in prices are in this currency, and are left out of a scenario in another.
inline constexpr std::string_view estimate_currency = "USD";
inline constexpr std::string_view estimate_dates = "2024 to 2026";

struct CapitalParts {
  Money hardware() const { return servers + nvlink_racks + nics + switches + cables + storage; }

  Money servers, nvlink_racks, nics, switches, cables, storage, facility;
};

// A line of the bill of materials.
struct BillItem {
  Money price() const { return unit_price * static_cast<double>(quantity) * (1 - owned); }

  std::string what;
  std::int64_t quantity = 1;
  Money unit_price;
  bool estimated = false;  // the scenario does not state its price
  double owned = 0;        // the share of it that is there already
};

// What is bought and plugged in, with an estimate wherever the hardware states no price or power. A price of 0 is not
// known, unless the hardware is owned already.
struct Equipment {
  struct Servers {
    std::string name;  // of their node group
    Gpu gpu;
    int count = 1;
    int gpus = 1;  // these and the rest are of one server
    int rack_units = 1;
    ServerDraw draw;
    Money price;                            // with the NICs
    std::optional<NvlinkRack> nvlink_rack;  // with as many `servers` as the group puts in one
    bool owned = false;                     // then both prices are 0
    Money new_price;                        // this and the next two are of the whole group, with its NVLink racks
    Power idle_power;
    double network_share = 0;  // of the fabric

    double all_gpus() const { return static_cast<double>(count) * gpus; }
    // Of a rack with this many of them.
    Power rack_peak(int servers) const { return draw.peak * servers + nvlink_rack.value_or(NvlinkRack{}).power; }
    int rack_height(int servers) const { return rack_units * servers + nvlink_rack.value_or(NvlinkRack{}).units; }
  };

  // Each is none when a part of it is not known. Power is that of the computers and the network, without cooling.
  std::optional<Money> capital() const;
  std::optional<Money> new_price() const;  // of all the hardware, owned or not
  std::optional<Power> idle_power() const;
  std::optional<Power> peak_power() const;
  Power network_power() const { return fabric_power + nvlink_rack_power; }  // the same at any load

  std::vector<Servers> groups;
  std::int64_t switches = 0;
  int switch_rack_units = 0;  // of one
  Power fabric_power;         // switches and optics
  Power nvlink_rack_power;
  std::vector<BillItem> items;
  CapitalParts prices;                      // of what is bought
  CapitalParts new_prices;                  // the same if nothing were owned, which upkeep goes by
  std::vector<std::string> unpriced;        // the keys that would give the prices that are missing
  std::vector<std::string> unpriced_owned;  // the same for what is not bought
};

Equipment equipment_of(const Cluster& cluster, const SiteSpec& site, std::string_view currency);

}  // namespace clustersim
