#include "analyzer/cli/command_line.h"

#include "analyzer/cli/commands.h"
#include "analyzer/support/error.h"
#include "analyzer/support/text.h"

#include <CLI/CLI.hpp>
#include <charconv>

namespace lockgap {
namespace {

constexpr int mostCpus = 64;

constexpr const char* overview = R"(Examples:
  lockgap run e100                     a stock driver, with its devices and workload
  lockgap run ./mydriver --workload exercise.sh
  lockgap build ./mydriver             to load by hand on real hardware
  lockgap analyze /var/log/lockgap.log

Exit status: 0 clean, 1 findings, 2 error, 3 no findings but incomplete.)";

CLI::Validator wholeNumber(int highest) {
  return {[highest](std::string& text) -> std::string {
            int value = 0;
            const char* end = text.data() + text.size();
            if (std::from_chars(text.data(), end, value).ptr != end || value < 1 ||
                value > highest) {
              return "'" + text + "' is not a whole number from 1 to " + std::to_string(highest);
            }
            // CLI11 would read a leading zero as octal.
            text = std::to_string(value);
            return "";
          },
          ""};
}

/// An option that takes one value each time it is given.
template <typename Value>
CLI::Option* addRepeatable(CLI::App& command, const char* name, std::vector<Value>& values,
                           const char* valueName, const std::string& help) {
  return command.add_option(name, values, help + " (repeatable)")
      ->type_name(valueName)
      ->allow_extra_args(false)
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
}

void addKernelOption(CLI::App& command, std::string& kernel) {
  command
      .add_option("--kernel", kernel,
                  "6.1, 6.12, host or a built kernel tree (default " + kernel + ")")
      ->type_name("KERNEL");
}

void addBuildOptions(CLI::App& command, BuildOptions& options) {
  addRepeatable(command, "--instrument", options.alsoInstrument, "MODULE",
                "Also instrument this module of the kernel, such as snd-pcm");
  command.add_flag("--plain", options.plain, "Do not instrument: the baseline of a benchmark");
}

void addAllFlag(CLI::App& command, bool& all) {
  command.add_flag("--all", all, "Also show declared, statistics-only and lockless races");
}

class CommandLine {
public:
  CommandLine() {
    app_.set_version_flag("--version", "lockgap " LOCKGAP_VERSION);
    app_.footer(overview);
    app_.require_subcommand(0, 1);
    app_.option_defaults()->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
    app_.get_formatter()->column_width(30);

    declareRun(add("run", "Run a driver in a virtual machine and report its races",
                   [this](Format format) { return runCommand(run_, format); }));
    declareBuild(add("build", "Build a driver and the runtime, to load by hand",
                     [this](Format format) { return buildCommand(build_, format); }));
    declareAnalyze(add("analyze", "Report the races in recorded logs",
                       [this](Format format) { return analyzeCommand(analyze_, format); }));
    addKernelOption(add("fetch", "Fetch a kernel and its source, and say where they are",
                        [this](Format format) { return fetchCommand(fetchedKernel_, format); }),
                    fetchedKernel_);
    add("profiles", "List the drivers that come with devices and a workload", profilesCommand);
    add("doctor", "Say what is missing on this machine, and how to fix it", doctorCommand);
  }

  int dispatch(int argc, char** argv) {
    const std::string name = argc > 1 ? argv[1] : "";
    try {
      app_.parse(argc, argv);
    } catch (const CLI::Success& request) {
      return app_.exit(request);
    } catch (const CLI::ParseError& error) {
      throw usageError(name, error.what());
    }
    if (app_.get_subcommands().empty()) {
      std::cerr << app_.help();
      return exitError;
    }
    return actions_.at(app_.get_subcommands().front()->get_name())(
        format_ == "json" ? Format::Json : Format::Text);
  }

private:
  using Action = std::function<int(Format)>;

  CLI::App& add(const std::string& name, const std::string& help, Action action) {
    actions_[name] = std::move(action);
    CLI::App& command = *app_.add_subcommand(name, help);
    command.footer("");
    command.add_option("--format", format_, "How to print the result (default text)")
        ->type_name("text|json")
        ->check(CLI::IsMember({"text", "json"}).description(""));
    return command;
  }

  void declareRun(CLI::App& command) {
    RunOptions& run = run_.run;
    command
        .add_option("TARGET", run.target, "A profile's name or .toml file, or a module's directory")
        ->type_name("")
        ->multi_option_policy(CLI::MultiOptionPolicy::Throw)
        ->required();
    addKernelOption(command, run.kernel);
    command.add_option("--duration", run.duration, "How long the workload runs")
        ->type_name("SECONDS")
        ->transform(wholeNumber(longestDuration));
    command
        .add_option("--workload", run.workload, "A shell script to run once the driver is loaded")
        ->type_name("FILE");
    command
        .add_option("--profile", run.profile,
                    "Give a directory this profile's devices and workload")
        ->type_name("PROFILE");
    addAllFlag(command, run_.all);
    command.add_flag("--confirm", run_.confirm, "Run again, to catch each finding in the act");
    addBuildOptions(command, run.build);
    command.add_option("--cpus", run.cpus, "Virtual CPUs (default 2)")
        ->type_name("N")
        ->transform(wholeNumber(mostCpus));
    addRepeatable(command, "--module-param", run.moduleParameters, "NAME=VALUE",
                  "A parameter of the driver");
    addRepeatable(command, "--runtime-param", run.runtimeParameters, "NAME=VALUE",
                  "A parameter of lockgap.ko");
    addRepeatable(command, "--qemu-arg", run.qemuArguments, "WORD",
                  "One more word for QEMU's command line");
    command.add_option("-o,--output", run.output, "Keep the log, console and modules here")
        ->type_name("DIR");
  }

  void declareBuild(CLI::App& command) {
    command.add_option("TARGET", build_.target, "A module's directory, or a profile")
        ->type_name("")
        ->multi_option_policy(CLI::MultiOptionPolicy::Throw)
        ->required();
    addKernelOption(command, build_.kernel);
    addBuildOptions(command, build_.build);
    command.add_option("-o,--output", build_.output, "Put the modules here")->type_name("DIR");
  }

  void declareAnalyze(CLI::App& command) {
    command.add_option("LOG", analyze_.logs, "Logs that the runtime wrote")
        ->type_name("")
        ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll)
        ->required();
    addRepeatable(command, "--module", analyze_.modules, "FILE.ko|DIR",
                  "Where a log's modules are, if they moved");
    addAllFlag(command, analyze_.all);
  }

  [[nodiscard]] Error usageError(const std::string& name, const std::string& problem) const {
    if (actions_.contains(name)) {
      return {problem, "See `lockgap " + name + " --help`."};
    }
    if (name.starts_with('-')) {
      return {problem, "Options go after the command's name. See `lockgap --help`."};
    }
    std::vector<std::string> names;
    names.reserve(actions_.size());
    for (const auto& [known, action] : actions_) {
      names.push_back(known);
    }
    const auto meant = nearest(name, names);
    return {"unknown command '" + name + "'", (meant ? "Did you mean " + *meant + "? " : "") +
                                                  "The commands are: " + join(names, ", ") + "."};
  }

  CLI::App app_{"Finds data races caused by inconsistent locking in Linux drivers.", "lockgap"};
  std::map<std::string, Action> actions_;
  std::string format_ = "text";
  RunRequest run_;
  ByHandOptions build_;
  AnalyzeOptions analyze_;
  std::string fetchedKernel_ = RunOptions().kernel;
};

} // namespace

int dispatch(int argc, char** argv) {
  return CommandLine().dispatch(argc, argv);
}

} // namespace lockgap
