#include "analyzer/base/support/error.h"
#include "analyzer/base/support/interrupt.h"
#include "analyzer/base/support/progress.h"
#include "analyzer/cli/command_line.h"
#include "analyzer/cli/commands.h"

#include <iostream>

namespace {

int fail(const lockgap::Error& error) {
  lockgap::clearTransientProgress();
  std::cerr << "lockgap: error: " << error.what() << '\n' << error.nextStep() << '\n';
  return lockgap::exitError;
}

} // namespace

int main(int argc, char** argv) {
  try {
    const int status = lockgap::dispatch(argc, argv);
    if (!std::cout.flush()) {
      return fail({"cannot write to standard output", "Check the free space where it leads."});
    }
    return status;
  } catch (const lockgap::Interrupted& interrupted) {
    // Dying of the signal tells a calling script to stop too.
    lockgap::clearTransientProgress();
    std::raise(interrupted.signal());
    return 128 + interrupted.signal();
  } catch (const lockgap::Error& error) {
    return fail(error);
  } catch (const std::filesystem::filesystem_error& error) {
    return fail({error.path1().string() + ": " + error.code().message(),
                 "Check the path, its permissions and the free space on its disk."});
  } catch (const std::bad_alloc&) {
    return fail({"out of memory", "Give it less input at once, or more memory."});
  } catch (const std::exception& error) {
    return fail({std::string("internal error: ") + error.what(),
                 "Please report this, with the command that caused it."});
  }
}
