#include "analyzer/cli/options.h"

#include "analyzer/base/support/text.h"
#include "analyzer/engines/explore/schedule.h"

#include <charconv>

namespace lockgap {
namespace {

constexpr int mostCpus = 64;
constexpr int mostJobs = 1024;
constexpr int leastMemory = 512;
constexpr int mostMegabytes = 1 << 20;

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

scan::ShardChoice shardOf(const std::string& text) {
  scan::ShardChoice choice{0, 0};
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

/// Adds --kernel, which it returns, and --arch.
CLI::Option* addKernelOptions(CLI::App& command, KernelChoice& kernel,
                              const std::string& byDefault = defaultKernel) {
  CLI::Option* name =
      command
          .add_option("--kernel", kernel.name,
                      "A series of Debian's such as 6.12 or 6.12-rt, latest, host or a built "
                      "kernel tree (default " +
                          byDefault + ")")
          ->type_name("KERNEL");
  std::vector<std::string> names;
  for (const Architecture& architecture : architectures())
    names.push_back(architecture.name);
  command
      .add_option_function<std::string>(
          "--arch",
          [&](const std::string& text) {
            kernel.architecture = &*std::ranges::find(architectures(), text, &Architecture::name);
          },
          "By default the kernel's or the tree's own, or else this machine's")
      ->type_name(join(names, "|"))
      ->check(CLI::IsMember(names).description(""));
  return name;
}

void addOwnTreeOptions(CLI::App& command, KernelChoice& kernel) {
  command
      .add_option(
          "--source", kernel.source,
          "Take in-tree drivers from this tree. The default kernel is then Debian's nearest")
      ->type_name("TREE");
  CLI::Option* small =
      command.add_flag("--small-kernel", kernel.isSmall,
                       "Build a small kernel from that tree, or from KERNEL's source");
  addRepeatable(command, "--kconfig", kernel.fragments, "FILE", "More options for the small kernel")
      ->needs(small);
}

void addKnowledgeOption(CLI::App& command, std::filesystem::path& folder) {
  command
      .add_option_function<std::string>(
          "--knowledge", [&](const std::string& path) { folder = std::filesystem::absolute(path); },
          "Rules about the kernel, to add to lockgap's own")
      ->type_name("DIR")
      ->check(CLI::ExistingDirectory.description(""));
}

void addInstrument(CLI::App& command, BuildOptions& options) {
  addRepeatable(command, "--instrument", options.alsoInstrument, "MODULE",
                "Also instrument this module of the kernel, such as snd-pcm");
}

void addBuildOptions(CLI::App& command, BuildOptions& options) {
  addInstrument(command, options);
  command.add_flag("--plain", options.plain, "Do not instrument: the baseline of a benchmark");
}

void addAllFlag(CLI::App& command, bool& all) {
  command.add_flag("--all", all, "Also show what is hidden by default, and say why it is");
}

void addThreshold(CLI::App& command, std::optional<double>& threshold) {
  command
      .add_option("--threshold", threshold,
                  "Count a rule only above this share of locked calling contexts, such as 0.6")
      ->type_name("RATIO")
      ->check(ratio());
}

CLI::Option* addSince(CLI::App& command, std::string& revision) {
  return command
      .add_option("--since", revision, "Report only what has got worse since this git revision")
      ->type_name("REV")
      ->check([](const std::string& text) { return text.empty() ? "it needs a revision" : ""; });
}

void addGuestOptions(CLI::App& command, GuestOptions& guest) {
  command.add_option("--cpus", guest.cpus, "Virtual CPUs (default 2)")
      ->type_name("N")
      ->transform(wholeNumber(mostCpus));
  command
      .add_option("--memory", guest.memoryMegabytes,
                  "The guest's memory (default 896, and 64 for each CPU)")
      ->type_name("MB")
      ->transform(wholeNumber(mostMegabytes, leastMemory));
  command
      .add_option("--scratch-disk", guest.scratchMegabytes,
                  "An empty disk for the workload, at $LOCKGAP_SCRATCH")
      ->type_name("MB")
      ->transform(wholeNumber(mostMegabytes));
  addRepeatable(command, "--share", guest.shares, "DIR",
                "A folder that the guest can read, at /mnt/NAME")
      ->check(CLI::ExistingDirectory.description(""));
  addRepeatable(command, "--package", guest.packages, "NAME",
                "A Debian package for the guest, whole");
  addRepeatable(command, "--kernel-arg", guest.kernelArguments, "WORD",
                "One more word for the kernel's command line");
  addRepeatable(command, "--qemu-arg", guest.qemuArguments, "WORD",
                "One more word for QEMU's command line");
}

void addRunOptions(CLI::App& command, RunRequest& request) {
  RunOptions& run = request.run;
  command
      .add_option("TARGET", run.target,
                  "A module's name or directory, or a profile's name or .toml file")
      ->type_name("")
      ->multi_option_policy(CLI::MultiOptionPolicy::Throw)
      ->required();
  addKernelOptions(command, run.kernel);
  addOwnTreeOptions(command, run.kernel);
  command.add_option("--duration", run.duration, "How long the workload runs")
      ->type_name("SECONDS")
      ->transform(wholeNumber(longestDuration));
  command.add_option("--workload", run.workload, "A shell script to run once the driver is loaded")
      ->type_name("FILE");
  command
      .add_option("--profile", run.profile, "Give a directory this profile's devices and workload")
      ->type_name("PROFILE");
  addAllFlag(command, request.all);
  addKnowledgeOption(command, run.build.knowledge);
  command
      .add_option("--write-profile", run.newProfile,
                  "Save the sources, devices and workload, to edit")
      ->type_name("FILE.toml");
  addGuestOptions(command, run.guest);
  addRepeatable(command, "--module-param", run.moduleParameters, "NAME=VALUE",
                "A parameter of the driver");
  addRepeatable(command, "--runtime-param", run.runtimeParameters, "NAME=VALUE",
                "A parameter of lockgap.ko");
  command.add_flag("--runtime-defaults", run.runtimeDefaults,
                   "Load lockgap.ko as on real hardware: faster, and less thorough");
  command.add_option("-o,--output", run.output, "Keep the log, console and modules here")
      ->type_name("DIR");
}

void declareSources(CLI::App& command, ScanRequest& scan) {
  command.add_option("PATH", scan.paths, "Folders or files of the tree, or a module's folder")
      ->type_name("")
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
  CLI::Option* tree =
      command.add_option("--source", scan.kernel.source, "A kernel tree, configured or not")
          ->type_name("TREE");
  CLI::Option* database =
      command.add_option("-p", scan.database, "A compile_commands.json, or its folder")
          ->type_name("FILE")
          ->excludes(tree);
  addKernelOptions(command, scan.kernel)->excludes(tree, database);
  database->excludes("--arch");
  command.add_flag("--merge", scan.merges, "The paths are what --shard wrote")->excludes(database);
  addThreshold(command, scan.options.threshold);
  addKnowledgeOption(command, scan.knowledge);
  command.add_option("-j,--jobs", scan.jobs, "Files compiled at once (default: one on each core)")
      ->type_name("N")
      ->transform(wholeNumber(mostJobs));
}

} // namespace

void declareMinCoverage(CLI::App& command, Review& review) {
  command
      .add_option("--min-coverage", review.minCoverage,
                  "Incomplete unless this share of each module's functions ran")
      ->type_name("PERCENT")
      ->transform(wholeNumber(100, 0));
}

void declareRun(CLI::App& command, RunRequest& request) {
  addRunOptions(command, request);
  command.add_flag("--confirm", request.confirm, "Run again, to settle what had too few chances");
  command.add_option("--replay", request.replay, "Repeat the actions that `lockgap fuzz` saved")
      ->type_name("FILE");
  addBuildOptions(command, request.run.build);
}

void declareFuzz(CLI::App& command, RunRequest& request, FuzzRequest& fuzzing) {
  addRunOptions(command, request);
  command.get_option("--duration")->description("How long to search (default 120)");
  command.get_option("--workload")
      ->description("A shell script to run once in each guest, such as to make devices");
  addInstrument(command, request.run.build);
  command.add_option("--seed", fuzzing.seed, "Fixes the random choices (default 1)")
      ->type_name("N")
      ->transform(wholeNumber(INT_MAX, 0));
  CLI::Option* corpus =
      command
          .add_option(
              "--corpus", fuzzing.corpus,
              "Start from the programs in this file, and keep them there (default: in the cache)")
          ->type_name("FILE");
  command
      .add_option(
          "--reduce", fuzzing.reducingSeconds,
          "The most time for cutting down reproducers (default: the duration, and at least 120)")
      ->type_name("SECONDS")
      ->transform(wholeNumber(longestDuration, 0));
  command
      .add_flag("--blind", fuzzing.isBlind, "Choose without guidance: the baseline of a benchmark")
      ->excludes(corpus);
}

void declareCheck(CLI::App& command, RunRequest& request, ScanRequest& scan) {
  addRunOptions(command, request);
  addThreshold(command, scan.options.threshold);
  addSince(command, scan.since);
}

void declareScan(CLI::App& command, ScanRequest& scan) {
  declareSources(command, scan);
  command.add_flag("--all", scan.options.all,
                   "Also show declared and statistics-only races, and violations of weak rules");
  CLI::Option* shard =
      command
          .add_option_function<std::string>(
              "--shard", [&](const std::string& text) { scan.shard = shardOf(text); },
              "Only compile part K of N, and write its summaries")
          ->type_name("K/N")
          ->excludes("--merge");
  command.add_option("-o,--output", scan.output, "Where --shard writes")
      ->type_name("FILE")
      ->needs(shard);
  addSince(command, scan.since)->excludes("--merge", shard);
}

void declareRules(CLI::App& command, ScanRequest& scan) {
  declareSources(command, scan);
  command.add_flag("--all", scan.options.all, "Also list weakly supported rules");
  command.add_flag("--guarded-by", scan.asAnnotations, "Print them as __guarded_by() suggestions");
}

void declareExplore(CLI::App& command, explore::Options& options) {
  constexpr int most = std::numeric_limits<int>::max();
  command.add_option("PROGRAM", options.command, "After --, the binary and its arguments")
      ->type_name("")
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
  command
      .add_option_function<std::string>(
          "--model", [&](const std::string& name) { options.model = explore::modelNamed(name); },
          "The memory model (default tso)")
      ->type_name("sc|tso|pso")
      ->check(CLI::IsMember({"sc", "tso", "pso"}).description(""));
  command.add_flag("--keep-going", options.keepsGoing, "Go on after the first failure");
  command
      .add_option_function<std::string>(
          "--fail-on", [&](const std::string&) { options.racesAreFindings = true; },
          "Make racing pairs findings too")
      ->type_name("race")
      ->check(CLI::IsMember({"race"}).description(""));
  addRepeatable(command, "--only-library", options.libraries, "NAME",
                "Of the libraries, explore only those named like this");
  command
      .add_option("--spurious-wakeups", options.spuriousWakeUps,
                  "How often each thread may wake from a condition unsignalled (default 1)")
      ->type_name("N")
      ->transform(wholeNumber(most, 0));
  command
      .add_option_function<std::string>(
          "--equivalence",
          [&](const std::string& name) {
            options.equivalence = name == "observed" ? explore::Equivalence::Observed
                                                     : explore::Equivalence::Conflicts;
          },
          "With conflicts, try every order even of stores that nobody reads")
      ->type_name("observed|conflicts")
      ->check(CLI::IsMember({"observed", "conflicts"}).description(""));
  command.add_option("-j,--jobs", options.jobs, "Executions at once (default: one on each core)")
      ->type_name("N")
      ->transform(wholeNumber(mostJobs));
  command.add_option("--time-limit", options.seconds, "Stop after this long (default 600)")
      ->type_name("SECONDS")
      ->transform(wholeNumber(most));
  command.add_option("--max-executions", options.executions, "Stop after this many")
      ->type_name("N")
      ->transform(wholeNumber(most));
  command.add_option("--max-preemptions", options.preemptions, "Leave out interleavings with more")
      ->type_name("N")
      ->transform(wholeNumber(most, 0));
  command.add_option("--save-schedule", options.schedule, "Save the first failure's schedule here")
      ->type_name("FILE");
  command.add_option("--replay", options.replay, "Repeat a saved schedule")->type_name("FILE");
}

void declareBuild(CLI::App& command, ByHandOptions& options) {
  command.add_option("TARGET", options.target, "A module's name or directory, or a profile")
      ->type_name("")
      ->multi_option_policy(CLI::MultiOptionPolicy::Throw)
      ->required();
  addKernelOptions(command, options.kernel, "host");
  addOwnTreeOptions(command, options.kernel);
  addBuildOptions(command, options.build);
  addKnowledgeOption(command, options.build.knowledge);
  command.add_option("-o,--output", options.output, "Put the modules here")->type_name("DIR");
}

void declareAnalyze(CLI::App& command, AnalyzeOptions& options) {
  command.add_option("LOG", options.logs, "Logs that the runtime wrote")
      ->type_name("")
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll)
      ->required();
  addRepeatable(command, "--module", options.modules, "FILE.ko|DIR",
                "Where a log's modules are, if they moved");
  addAllFlag(command, options.all);
}

void declareReport(CLI::App& command, ReportRequest& request) {
  command.add_option("FILE", request.files, "What --format json printed")
      ->type_name("")
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll)
      ->required();
  Selection& only = request.selection;
  addRepeatable(command, "--id", only.ids, "ID", "Only this finding");
  addRepeatable(command, "--cause", only.causes, "ID", "Only the findings with this cause");
  addRepeatable(command, "--field", only.fields, "PATTERN", "Only those on such a field");
  addRepeatable(command, "--file", only.files, "PATTERN", "Only those in such a file");
  addRepeatable(command, "--severity", only.severities, "harmful|unclear|benign", "Only these")
      ->check(CLI::IsMember({"harmful", "unclear", "benign"}).description(""));
  addRepeatable(command, "--evidence", only.evidence, "static|predicted|overlapped|witnessed",
                "Only these")
      ->check(CLI::IsMember({"static", "predicted", "overlapped", "witnessed"}).description(""));
}

void declareKnowledge(CLI::App& command, KnowledgeRequest& request) {
  addKernelOptions(command, request.kernel);
  addKnowledgeOption(command, request.folder);
}

void declareFetch(CLI::App& command, KernelChoice& kernel) {
  addKernelOptions(command, kernel);
  addOwnTreeOptions(command, kernel);
}

} // namespace lockgap
