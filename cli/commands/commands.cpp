#include "cli/commands/command.h"

namespace clustersim {

Command run_command();
Command check_command();
Command catalog_command();
Command schema_command();
Command topology_command();
Command scale_command();
Command tune_command();
Command capacity_command();
Command explain_command();
Command compare_command();
Command choose_command();
Command sweep_command();
Command merge_command();
Command show_command();
Command report_command();
Command export_command();
Command import_command();
Command calibrate_command();

std::vector<Command> commands() {
  return {
      run_command(),    check_command(),  catalog_command(),   schema_command(),  topology_command(),
      scale_command(),  tune_command(),   capacity_command(),  explain_command(), compare_command(),
      choose_command(), sweep_command(),  merge_command(),     show_command(),    report_command(),
      export_command(), import_command(), calibrate_command(),
  };
}

}  // namespace clustersim
