#include "analyzer/cli/command_line.h"

#include "analyzer/cli/commands.h"
#include "analyzer/explore/schedule.h"
#include "analyzer/support/error.h"
#include "analyzer/support/text.h"

#include <CLI/CLI.hpp>
#include <charconv>

namespace lockgap {
namespace {

constexpr int mostCpus = 64;
constexpr int mostJobs = 1024;

constexpr const char* overview = R"(Examples:
  lockgap run e100                     a stock driver, with its devices and workload
  lockgap run ./mydriver --workload exercise.sh
  lockgap scan --source linux drivers/net/ethernet/intel
  lockgap explore --model tso -- ./dekker
  lockgap build ./mydriver             to load by hand on real hardware
  lockgap analyze /var/log/lockgap.log

Exit status: 0 clean, 1 findings, 2 error, 3 no findings but incomplete.)";

CLI::Validator wholeNumber(int highest, int lowest = 1) {
  return {[highest, lowest](std::string& text) -> std::string {
            int value = -1;
            const char* end = text.data() + text.size();
            if (std::from_chars(text.data(), end, value).ptr != end || value < lowest ||
                value > highest) {
              return "'" + text + "' is not a whole number from " + std::to_string(lowest) +
                     " to " + std::to_string(highest);
            }
            // CLI11 would read a leading zero as octal.
            text = std::to_string(value);
            return "";
          },
          ""};
}

CLI::Validator ratio() {
  return {[](const std::string& text) -> std::string {
            double value = -1;
            const char* end = text.data() + text.size();
            const bool isRatio =
                std::from_chars(text.data(), end, value).ptr == end && value >= 0 && value <= 1;
            return isRatio ? "" : "'" + text + "' is not a number from 0 to 1";
          },
          ""};
}

sources::ShardChoice shardOf(const std::string& text) {
  sources::ShardChoice choice{0, 0};
  const char* end = text.data() + text.size();
  const char* slash = std::from_chars(text.data(), end, choice.number).ptr;
  if (slash == end || *slash != '/' || std::from_chars(slash + 1, end, choice.count).ptr != end ||
      choice.number - 1 >= choice.count) {
    throw CLI::ValidationError("--shard", "'" + text + "' is not K/N with K from 1 to N");
  }
  return choice;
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

CLI::Option* addKernelOption(CLI::App& command, std::string& kernel) {
  return command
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
    declareScan(add("scan", "Find races in source code, by mining its locking rules",
                    [this](Format format) { return scanCommand(scan_, format); }));
    declareRules(add("rules", "List the locking rules that source code follows",
                     [this](Format format) { return rulesCommand(scan_, format); }));
    declareExplore(
        add("explore", "Run a binary through every interleaving, under SC, TSO or PSO",
            [this](Format format) { return printReport(explore::explore(explore_), format); }));
    addKernelOption(add("fetch", "Fetch a kernel and its source, and say where they are",
                        [this](Format format) { return fetchCommand(fetchedKernel_, format); }),
                    fetchedKernel_);
    add("profiles", "List the drivers that come with devices and a workload", profilesCommand);
    add("doctor", "Say what is missing on this machine, and how to fix it", doctorCommand);
  }

  int dispatch(int argc, char** argv) {
    const std::string name = argc > 1 ? argv[1] : "";
    if (name == "scan") {
      argc = takeCheckerArguments(argc, argv);
    }
    // The program's own words are none of CLI11's business.
    char** dashes =
        name == "explore" ? std::find(argv, argv + argc, std::string_view("--")) : argv + argc;
    const std::vector<std::string> program(std::min(dashes + 1, argv + argc), argv + argc);
    argc = static_cast<int>(dashes - argv);
    try {
      app_.parse(argc, argv);
    } catch (const CLI::Success& request) {
      return app_.exit(request);
    } catch (const CLI::ParseError& error) {
      throw usageError(name, error.what());
    }
    explore_.command.insert(explore_.command.end(), program.begin(), program.end());
    if (name == "explore" && explore_.command.empty()) {
      throw usageError(name, "there is no program to explore");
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

  /// Kbuild puts its flags after the words of CHECK. Returns how many words are lockgap's own.
  int takeCheckerArguments(int argc, char** argv) {
    char** first = std::find_if(argv, argv + argc, [](std::string_view word) {
      return word.starts_with("-D__") || word.starts_with("-Wp,");
    });
    scan_.checkerArguments.assign(first, argv + argc);
    return static_cast<int>(first - argv);
  }

  void declareSources(CLI::App& command) {
    command.add_option("PATH", scan_.paths, "Folders or files of the tree, or a module's folder")
        ->type_name("")
        ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
    CLI::Option* tree =
        command.add_option("--source", scan_.tree, "A kernel tree, configured or not")
            ->type_name("TREE");
    CLI::Option* database =
        command.add_option("-p", scan_.database, "A compile_commands.json, or its folder")
            ->type_name("FILE")
            ->excludes(tree);
    addKernelOption(command, scan_.kernel)->excludes(tree, database);
    command.add_flag("--merge", scan_.merges, "The paths are what --shard wrote")
        ->excludes(database);
    command
        .add_option(
            "--threshold", scan_.threshold,
            "The share of locked calling contexts above which there is a rule (default 0.6)")
        ->type_name("RATIO")
        ->check(ratio());
    command
        .add_option("-j,--jobs", scan_.jobs, "Files compiled at once (default: one on each core)")
        ->type_name("N")
        ->transform(wholeNumber(mostJobs));
  }

  void declareScan(CLI::App& command) {
    declareSources(command);
    command.add_flag("--all", scan_.all,
                     "Also show declared and statistics-only races, and breaches of weak rules");
    CLI::Option* shard =
        command
            .add_option_function<std::string>(
                "--shard", [this](const std::string& text) { scan_.shard = shardOf(text); },
                "Only compile part K of N, and write its summaries")
            ->type_name("K/N")
            ->excludes("--merge");
    command.add_option("-o,--output", scan_.output, "Where --shard writes")
        ->type_name("FILE")
        ->needs(shard);
  }

  void declareRules(CLI::App& command) {
    declareSources(command);
    command.add_flag("--all", scan_.all, "Also list weakly supported rules");
    command.add_flag("--guarded-by", scan_.asAnnotations,
                     "Print them as __guarded_by() suggestions");
  }

  void declareExplore(CLI::App& command) {
    constexpr int most = std::numeric_limits<int>::max();
    command.add_option("PROGRAM", explore_.command, "After --, the binary and its arguments")
        ->type_name("")
        ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
    command
        .add_option_function<std::string>(
            "--model",
            [this](const std::string& name) { explore_.model = explore::modelNamed(name); },
            "The memory model (default tso)")
        ->type_name("sc|tso|pso")
        ->check(CLI::IsMember({"sc", "tso", "pso"}).description(""));
    command.add_flag("--keep-going", explore_.keepsGoing, "Go on after the first failure");
    command
        .add_option_function<std::string>(
            "--fail-on", [this](const std::string&) { explore_.racesAreFindings = true; },
            "Make racing pairs findings too")
        ->type_name("race")
        ->check(CLI::IsMember({"race"}).description(""));
    addRepeatable(command, "--only-library", explore_.libraries, "NAME",
                  "Of the libraries, explore only those named like this");
    command.add_option("--time-limit", explore_.seconds, "Stop after this long (default 600)")
        ->type_name("SECONDS")
        ->transform(wholeNumber(most));
    command.add_option("--max-executions", explore_.executions, "Stop after this many")
        ->type_name("N")
        ->transform(wholeNumber(most));
    command
        .add_option("--max-preemptions", explore_.preemptions, "Leave out interleavings with more")
        ->type_name("N")
        ->transform(wholeNumber(most, 0));
    command
        .add_option("--save-schedule", explore_.schedule, "Save the first failure's schedule here")
        ->type_name("FILE");
    command.add_option("--replay", explore_.replay, "Repeat a saved schedule")->type_name("FILE");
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
  ScanRequest scan_;
  explore::Options explore_;
  ByHandOptions build_;
  AnalyzeOptions analyze_;
  std::string fetchedKernel_ = RunOptions().kernel;
};

} // namespace

int dispatch(int argc, char** argv) {
  return CommandLine().dispatch(argc, argv);
}

} // namespace lockgap
