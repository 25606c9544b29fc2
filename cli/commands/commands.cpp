#include "cli/commands/command.h"

namespace clustersim {

Command run_command(const Caller& caller);
Command check_command(const Caller& caller);
Command catalog_command();
Command schema_command(const Caller& caller);
Command topology_command(const Caller& caller);
Command scale_command(const Caller& caller);
Command tune_command(const Caller& caller);
Command capacity_command(const Caller& caller);
Command explain_command(const Caller& caller);
Command compare_command(const Caller& caller);
Command choose_command(const Caller& caller);
Command sweep_command(const Caller& caller);
Command merge_command(const Caller& caller);
Command show_command();
Command report_command(const Caller& caller);
Command export_command();
Command import_command();
Command calibrate_command(const Caller& caller);

std::vector<Command> commands(const Caller& caller) {
  return {
      run_command(caller),     check_command(caller),    catalog_command(),
      schema_command(caller),  topology_command(caller), scale_command(caller),
      tune_command(caller),    capacity_command(caller), explain_command(caller),
      compare_command(caller), choose_command(caller),   sweep_command(caller),
      merge_command(caller),   show_command(),           report_command(caller),
      export_command(),        import_command(),         calibrate_command(caller),
  };
}

}  // namespace clustersim
