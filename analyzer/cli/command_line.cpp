#include "analyzer/cli/command_line.h"

#include "analyzer/base/support/error.h"
#include "analyzer/base/support/files.h"
#include "analyzer/base/support/text.h"
#include "analyzer/cli/options.h"
#include "analyzer/project/settings.h"

namespace lockgap {
namespace {

namespace fs = std::filesystem;

constexpr const char* overview = R"(Examples:
  lockgap run nvme                     a module of the kernel, by its name
  lockgap run ./mydriver --workload exercise.sh
  lockgap check ./mydriver --baseline known.toml --format sarif
  lockgap fuzz ./mydriver              search for races with no workload
  lockgap scan --source linux drivers/net/ethernet/intel
  lockgap explore --model tso -- ./dekker
  lockgap build ./mydriver             to load by hand on real hardware
  lockgap analyze /var/log/lockgap.log

Exit status: 0 clean, 1 findings, 2 error, 3 no findings but incomplete.)";

const std::map<std::string, std::string> examples = {{"run", R"(
  lockgap run e1000e --kernel 6.12 --confirm
  lockgap run xhci-hcd --source ~/linux --write-profile xhci.toml
  lockgap run ./mydriver --workload exercise.sh)"},
                                                     {"check", R"(
  lockgap check ./mydriver --write-baseline known.toml
  lockgap check ./mydriver --baseline known.toml --format sarif >races.sarif)"},
                                                     {"fuzz", R"(
  lockgap fuzz ./mydriver -o found
  lockgap fuzz nvme --kernel latest --duration 600 --seed 7
  lockgap run ./mydriver --replay found/reproducers/f7274965b3f8ead7.toml)"},
                                                     {"scan", R"(
  lockgap scan --source ~/linux drivers/net/ethernet/intel
  lockgap scan --kernel 6.12 ./mydriver --since origin/main
  make C=1 CHECK="lockgap scan")"},
                                                     {"rules", R"(
  lockgap rules --source ~/linux sound/core --guarded-by)"},
                                                     {"explore", R"(
  lockgap explore --model pso --keep-going -- ./queue 2 producers
  lockgap explore --replay failure.schedule -- ./queue 2 producers)"},
                                                     {"build", R"(
  lockgap build ./mydriver -o built
  lockgap build ./mydriver --kernel ~/board/linux -o built)"},
                                                     {"knowledge", R"(
  lockgap knowledge --kernel 6.12 --knowledge ./rules)"},
                                                     {"analyze", R"(
  lockgap analyze /var/log/lockgap.log --module built)"},
                                                     {"report", R"(
  lockgap report run.json scan.json --format html >races.html
  lockgap report run.json --severity harmful --format mail --mail-dir outgoing)"}};

/// In the order of Format.
const std::vector<std::string> formatNames{"text", "json", "sarif", "html", "mail"};

/// Checks a value from lockgap.toml now, while the error can still name its line.
std::string problemWith(const std::string& option, const std::string& value) {
  std::error_code absent;
  if (option == "--kernel" && !isKernelName(value))
    return "'" + value + "' is not a series such as 6.12, latest, host or a folder";
  if (option == "--profile" && !findProfile(value))
    return "there is no profile named '" + value + "'";
  if ((option == "--workload" || option == "--baseline") && !fs::is_regular_file(value, absent))
    return "there is no file " + value;
  return {};
}

/// The options that were given, without those that only say what becomes of the report, and without
/// `leftOut`.
std::string optionsOf(const CLI::App& command, std::set<std::string> leftOut = {}) {
  leftOut.insert({"--format", "--output", "--baseline", "--write-baseline", "--fail-on",
                  "--mail-dir", "--unfold", "--write-profile", "--config", "--jobs"});
  std::string words;
  for (const CLI::Option* option : command.get_options()) {
    if (leftOut.contains(option->get_name()))
      continue;
    for (const std::string& value : option->results()) {
      words += option->nonpositional() ? " " + option->get_name() : "";
      words +=
          option->get_expected_min() == 0 && option->nonpositional() ? "" : " " + shellQuote(value);
    }
  }
  return words;
}

class CommandLine {
public:
  CommandLine() {
    app_.set_version_flag("--version", "lockgap " LOCKGAP_VERSION);
    app_.footer(overview);
    app_.require_subcommand(0, 1);
    app_.option_defaults()->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
    app_.get_formatter()->column_width(30);

    declareRun(addReviewed("run", "Run a driver in a virtual machine and report its races",
                           [this] { return runCommand(run_, output_); }),
               run_);
    declareCheck(addReviewed("check", "Scan a driver, run it, and try to witness what both find",
                             [this] { return checkCommand(run_, scan_, output_); }),
                 run_, scan_);
    declareFuzz(addReviewed("fuzz", "Search for inputs, failures and timings that show races",
                            [this] { return fuzzCommand(run_, fuzz_, output_); }),
                run_, fuzz_);
    declareBuild(add("build", "Build a driver and the runtime, to load by hand",
                     [this] { return buildCommand(build_, output_.format); }),
                 build_);
    declareAnalyze(addReviewed("analyze", "Report the races in recorded logs",
                               [this] { return analyzeCommand(analyze_, output_); }),
                   analyze_);
    declareScan(addReviewed("scan", "Find races in source code, by mining its locking rules",
                            [this] { return scanCommand(scan_, output_); }),
                scan_);
    declareRules(addConfig(add("rules", "List the locking rules that source code follows",
                               [this] { return rulesCommand(scan_, output_.format); })),
                 scan_);
    declareExplore(add(
                       "explore", "Run a binary through every interleaving, under SC, TSO or PSO",
                       [this] { return printReport(explore::explore(explore_), output_); },
                       formatNames),
                   explore_);
    declareReport(addReviewed("report", "Merge saved JSON reports, and print them in any format",
                              [this] { return reportCommand(reports_, output_); }),
                  reports_);
    declareFetch(add("fetch", "Fetch a kernel and its source, and say where they are",
                     [this] { return fetchCommand(fetchedKernel_, output_.format); }),
                 fetchedKernel_);
    declareKnowledge(
        addConfig(add("knowledge", "Check that the rules about the kernel fit it",
                      [this] { return knowledgeCommand(knowledge_, output_.format); })),
        knowledge_);
    for (const char* name : {"run", "check", "fuzz", "analyze", "report"})
      declareMinCoverage(*app_.get_subcommand(name), output_.review);
    add("profiles", "List the profiles, and modules that are known to run by their name alone",
        [this] { return profilesCommand(output_.format); });
    add("doctor", "Say what is missing on this machine, and how to fix it",
        [this] { return doctorCommand(output_.format); });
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
    CLI::App& command = *app_.get_subcommands().front();
    if (command.get_option_no_throw("--config") != nullptr) {
      applySettings(command);
    }
    if (!baseline_.empty() && !isFirstBaseline(baseline_)) {
      output_.review.baseline = Baseline::read(baseline_);
    }
    checkNewBaseline(name);
    if (output_.review.baseline)
      scan_.options.tabulated = output_.review.baseline->functions();
    if (!output_.mailFolder.empty() &&
        (format_ != "mail" || (exists(output_.mailFolder) && !(is_directory(output_.mailFolder) &&
                                                               is_empty(output_.mailFolder)))))
      throw usageError(name, "--mail-dir needs --format mail, and a folder that is new or empty");
    output_.command = name == "report" ? "" : "lockgap " + name + optionsOf(command);
    fuzz_.runCommand =
        "lockgap run" + optionsOf(command, {"--duration", "--seed", "--corpus", "--reduce",
                                            "--blind", "--min-coverage"});
    output_.format =
        static_cast<Format>(std::ranges::find(formatNames, format_) - formatNames.begin());
    return actions_.at(command.get_name())();
  }

private:
  using Action = std::function<int()>;

  CLI::App& add(const std::string& name, const std::string& help, Action action,
                const std::vector<std::string>& formats = {"text", "json"}) {
    actions_[name] = std::move(action);
    CLI::App& command = *app_.add_subcommand(name, help);
    command.footer(examples.contains(name) ? "Examples:" + examples.at(name) : "");
    command.add_option("--format", format_, "How to print the result (default text)")
        ->type_name(join(formats, "|"))
        ->check(CLI::IsMember(formats).description(""));
    return command;
  }

  CLI::App& addConfig(CLI::App& command) {
    command
        .add_option("--config", config_,
                    "Defaults and suppressions (default: the driver's lockgap.toml)")
        ->type_name("FILE");
    return command;
  }

  /// A command whose findings a project can accept.
  CLI::App& addReviewed(const std::string& name, const std::string& help, Action action) {
    CLI::App& command = addConfig(add(name, help, std::move(action), formatNames));
    command.add_option("--baseline", baseline_, "Leave out the races that it lists")
        ->type_name("FILE");
    command
        .add_option("--write-baseline", output_.review.newBaseline,
                    "Accept the findings, and add them to this baseline")
        ->type_name("FILE");
    command
        .add_option_function<std::string>(
            "--fail-on",
            [this](const std::string& what) { output_.review.failsOnlyOnHarm = what == "harmful"; },
            "Status 1 for any finding (the default), or only for harmful ones and crashes")
        ->type_name("any|harmful")
        ->check(CLI::IsMember({"any", "harmful"}).description(""));
    command.add_flag("--unfold", output_.isUnfolded, "Show every finding in full, the benign too");
    command
        .add_option("--mail-dir", output_.mailFolder,
                    "With --format mail: write one message for each cause here")
        ->type_name("DIR");
    return command;
  }

  /// The settings may name the baseline that this command is about to make.
  [[nodiscard]] bool isFirstBaseline(const fs::path& file) const {
    const fs::path& written = output_.review.newBaseline;
    return !written.empty() && !holdsData(file) &&
           weakly_canonical(absolute(file)) == weakly_canonical(absolute(written));
  }

  /// A file that --write-baseline would refuse is refused before a long run, not after it.
  void checkNewBaseline(const std::string& command) const {
    const fs::path& file = output_.review.newBaseline;
    if (file.empty())
      return;
    if (is_directory(file) || !is_directory(absolute(file).parent_path()))
      throw usageError(command, "cannot write a baseline to " + file.string());
    if (holdsData(file))
      Baseline::read(file);
  }

  /// Empty unless the command is about one folder.
  [[nodiscard]] fs::path driverFolder() const {
    if (scan_.paths.size() == 1)
      return scan_.kernel.source / scan_.paths.front();
    return run_.run.target.empty() || findProfile(run_.run.target) ? "" : run_.run.target;
  }

  void applySettings(CLI::App& command) {
    const fs::path folder = driverFolder();
    if (std::error_code absent;
        config_.empty() && !folder.empty() && exists(folder / settingsName, absent))
      config_ = folder / settingsName;
    if (config_.empty())
      return;
    Settings settings = readSettings(config_);
    output_.review.suppressions = std::move(settings.suppressions);
    for (const Settings::Default& setting : settings.defaults) {
      CLI::Option* option = command.get_option_no_throw(setting.option);
      if (option == nullptr || !option->empty() || setting.values.empty())
        continue;
      const std::string& value = setting.values.front();
      if (setting.option == "--baseline" && isFirstBaseline(value))
        continue;
      std::string problem = problemWith(setting.option, value);
      try {
        option->add_result(setting.values)->run_callback();
      } catch (const CLI::Error& error) {
        problem = error.what();
      }
      if (!problem.empty())
        throw usageError(command.get_name(), setting.origin + ": " + problem);
    }
  }

  /// Kbuild puts its flags after the words of CHECK. Returns how many words are lockgap's own.
  int takeCheckerArguments(int argc, char** argv) {
    char** first = std::find_if(argv, argv + argc, [](std::string_view word) {
      return word.starts_with("-D__") || word.starts_with("-Wp,");
    });
    scan_.checkerArguments.assign(first, argv + argc);
    return static_cast<int>(first - argv);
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
  fs::path config_;
  fs::path baseline_;
  Output output_;
  ReportRequest reports_;
  RunRequest run_;
  FuzzRequest fuzz_;
  ScanRequest scan_;
  explore::Options explore_;
  ByHandOptions build_;
  AnalyzeOptions analyze_;
  KnowledgeRequest knowledge_;
  KernelChoice fetchedKernel_;
};

} // namespace

int dispatch(int argc, char** argv) {
  return CommandLine().dispatch(argc, argv);
}

} // namespace lockgap
