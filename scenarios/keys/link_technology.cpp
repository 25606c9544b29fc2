#include "scenarios/keys/builtin.h"

namespace clustersim {

void declare(Keys& keys, LinkTechnology& technology) {
  keys.optional("name", technology.name, "What results call it.");
  keys.optional("efficiency", technology.efficiency, "The share of the nominal rate that data gets.")
      .positive()
      .share();
  keys.optional("latency", technology.latency, "Of each link crossed.");
  keys.optional("rdma", technology.rdma, "Of a fabric: without RDMA all data passes through host memory.");
  keys.optional("adaptive_routing", technology.adaptive_routing, "Of a fabric: whether that is the default, or ECMP.");
  keys.optional("sharp", technology.sharp, "Whether its switches can reduce: SHARP on a fabric, NVLS on NVLink.");
  keys.optional("launch", technology.launch, "The fixed time of a collective on GPUs that have this link.")
      .default_is("`collectives.launch`");
  keys.optional("hop", technology.hop, "A collective's time to pass a small message on, beside the links' latency.")
      .default_is("`collectives.inside_hop` or `collectives.network_hop`");
  keys.optional("ll_rate", technology.ll_rate, "Of a fabric: the most that a server sends with the LL protocol.")
      .positive()
      .default_is("`collectives.ll_rate`");
  keys.optional("handshake", technology.handshake, "Of a fabric: added to each hop of the LL128 and Simple protocols.");
}

}  // namespace clustersim
