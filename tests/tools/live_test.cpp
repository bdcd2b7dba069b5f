#include "tests/connectors/scratch.hpp"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <thread>

namespace tickgraph::testing {
namespace {

using doctest::Contains;
using namespace std::chrono_literals;

/// A folder in which one command at a time runs beside the test, reading what the test sends.
class Live : public Scratch {
public:
  Live() {
    write("trades.csv", "Time,Sym,Price\n"
                        "2024-01-02T00:00:01Z,A,10\n"
                        "2024-01-02T00:00:02Z,B,20\n"
                        "2024-01-02T00:00:03Z,A,30\n");
  }
  Live(const Live&) = delete;
  Live& operator=(const Live&) = delete;
  ~Live() {
    if (child_ > 0) {
      signal(SIGKILL);
      finish();
    }
    ::close(terminal_);
  }

  /// Runs the query of these tables, in graphs whose cycle is 10 ms. Its output goes to "out".
  void start(const std::string& tables, const std::string& arguments,
             const std::string& graphs = R"("main": {"cycle": "10ms"})") {
    write("q.json", R"({"graphs": {)" + graphs + R"(}, "tables": {)" + tables + "}}");
    launch("q.json " + arguments);
  }

  void launch(const std::string& arguments) {
    const std::string line =
        "cd '" + (*this / ".").string() +
        "' && export TERM=xterm && exec '" TICKGRAPH_COMMAND "' run >out 2>&1 " + arguments;
    int ends[2];
    REQUIRE(::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0);
    child_ = ::fork();
    if (child_ == 0) {
      ::dup2(ends[0], STDIN_FILENO);
      ::execl("/bin/sh", "sh", "-c", line.c_str(), nullptr);
      ::_exit(127);
    }
    ::close(ends[0]);
    input_ = ends[1];
  }

  void send(const std::string& text) const {
    ::send(input_, text.data(), text.size(), MSG_NOSIGNAL);
  }
  void signal(int number) const { ::kill(child_, number); }

  [[nodiscard]] bool has_exited() const {
    siginfo_t info{};
    ::waitid(P_PID, static_cast<id_t>(child_), &info, WEXITED | WNOHANG | WNOWAIT);
    return info.si_pid != 0;
  }

  /// Ends its input, and returns its exit status, or minus the signal that killed it.
  int finish() {
    ::close(input_);
    int status = 0;
    while (::waitpid(child_, &status, WNOHANG) == 0) {
      pause();
    }
    child_ = 0;
    pause();
    return WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
  }

  int run(const std::string& tables, const std::string& arguments, const std::string& input = "") {
    start(tables, arguments);
    send(input);
    return finish();
  }

  /// Returns the path of a pseudo-terminal, whose text gathers in `shown`.
  std::string open_terminal() {
    terminal_ = ::posix_openpt(O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC);
    REQUIRE(::grantpt(terminal_) == 0);
    REQUIRE(::unlockpt(terminal_) == 0);
    return ::ptsname(terminal_);
  }

  /// The limit is only there to turn a hang into a failure.
  template <class Condition> void await(Condition holds) {
    bool held = holds();
    bool had_exited = false;
    for (int tries = 0; tries < 10'000 && !held && !had_exited; ++tries) {
      had_exited = has_exited();
      pause();
      held = holds();
    }
    INFO(read("out"), shown);
    REQUIRE(held);
  }
  void await_in(const std::string& file, const std::string& text) {
    await([&] { return read(file).find(text) != std::string::npos; });
  }
  void await_shown(const std::string& text) {
    await([&] { return shown.find(text) != std::string::npos; });
  }

  [[nodiscard]] doctest::String out() const { return read("out").c_str(); }
  [[nodiscard]] bool has_hidden_file() const { return names().begin()->starts_with('.'); }

  std::string shown;

private:
  void pause() {
    std::this_thread::sleep_for(2ms);
    char bytes[4096];
    for (ssize_t count = 0; (count = ::read(terminal_, bytes, sizeof bytes)) > 0;) {
      shown.append(bytes, static_cast<std::size_t>(count));
    }
  }

  pid_t child_ = 0;
  int input_ = -1;
  int terminal_ = -1;
};

const std::string top = R"("t": {"replay": {"file": "trades.csv", "time": "Time"}, "steps": [
    {"view": ["Sym", "Price"]}, {"sum_by": "Sym"}, {"where": "Price != 10"}]},
  "last": {"replay": {"file": "trades.csv", "time": "Time"}, "steps": [{"view": "Price"}, {"tail": 1}]},
  "sum": {"from": "last", "steps": [{"sum_by": []}]})";
const std::string endless = R"("t": {"time_table": {"period": "10ms", "blink_table": true}})";

std::string stream(const std::string& options) {
  return R"("t": {"stream": {"columns": {"Sym": "string", "Size": "long"})" + options + "}}";
}

TEST_CASE_FIXTURE(Live, "a log has each change with its cycle's time and its kind") {
  REQUIRE(run(top, "--log last=last.csv --log sum=sum.jsonl --log last=last.parquet") == 0);
  CHECK(out() == "");
  CHECK(read("last.csv") == "CycleTime,ChangeKind,Price\n"
                            "2024-01-02T00:00:01Z,added,10\n"
                            "2024-01-02T00:00:02Z,removed,10\n"
                            "2024-01-02T00:00:02Z,added,20\n"
                            "2024-01-02T00:00:03Z,removed,20\n"
                            "2024-01-02T00:00:03Z,added,30\n");
  CHECK(read("sum.jsonl")
            .ends_with(
                R"({"CycleTime":"2024-01-02T00:00:03Z","ChangeKind":"modified_from","Price":20})"
                "\n"
                R"({"CycleTime":"2024-01-02T00:00:03Z","ChangeKind":"modified_to","Price":30})"
                "\n"));
  REQUIRE(run(R"("t": {"read": "last.parquet"}, "s": {"new_table": {"X": [1]}})",
              "--write t=back.csv --log s=s.csv") == 0);
  CHECK(read("back.csv") == read("last.csv"));
  CHECK(read("s.csv") == "CycleTime,ChangeKind,X\n,added,1\n");
}

TEST_CASE_FIXTURE(Live, "a simulated run that fails leaves the old log") {
  write("old.csv", "old");
  CHECK(run(top, "--log t=old.csv --write t=old.csv") == 2);
  CHECK(run(R"("t": {"new_table": {"ChangeKind": [1]}})", "--log t=old.csv") == 2);
  CHECK(out() == Contains("rename"));
  CHECK(run(R"x("t": {"replay": {"file": "trades.csv", "time": "Time"},
                      "steps": [{"view": "X = 1 % (Price - 30)"}]})x",
            "--log t=old.csv") == 1);
  CHECK(out() == Contains("table 't'"));
  CHECK(read("old.csv") == "old");
  CHECK(!has_hidden_file());
}

TEST_CASE_FIXTURE(Live, "pacing and threads change no byte") {
  const auto logs = [&](const std::string& more) {
    start(R"x("g": {"generator": {"rate": 40000, "rows": 9000, "poisson": true,
                                 "columns": ["K = randomInt(0, 9)", "X = random()"]}, "graph": "a"},
      "clock": {"time_table": "30ms", "graph": "b"},
      "t": {"mirror": "g", "delay": "50ms", "graph": "b", "steps": [{"last_by": "K"}, {"sort": "X"}]})x",
          "--log g=g.parquet --log t=t.csv --log clock=c.jsonl " + more,
          R"("a": {"cycle": "10ms"}, "b": {"cycle": "25ms"})");
    REQUIRE_MESSAGE(finish() == 0, out());
    return read("t.csv") + read("c.jsonl");
  };
  const std::string simulated = logs("--threads 1");
  CHECK(read("t.csv").size() > 1000);
  const std::string parquet = read("g.parquet");
  CHECK((logs("--threads 8") == simulated));
  CHECK((read("g.parquet") == parquet));
  CHECK((logs("--realtime --speed 2") == simulated));
  CHECK(run(top, "--speed 2") == 2);
  CHECK(run(top, "--realtime --speed 0") == 2);
}

TEST_CASE_FIXTURE(Live, "JSON Lines read back as they were written") {
  const std::string rows =
      R"({"T":"2024-01-02T00:00:01Z","D":"2024-01-02","N":1,"X":2.0,"S":"a\n\"b","B":true,"V":[1,2]})"
      "\n"
      R"({"T":"2024-01-02T00:00:01.500Z","D":null,"N":null,"X":1e+300,"S":"2024-01-02","B":null,"V":[]})"
      "\n"
      R"({"T":"2024-01-02T00:00:02Z","D":null,"N":9007199254740993,"X":-0.25,"S":"","B":false,"V":null})"
      "\n";
  write("a.jsonl", rows);
  REQUIRE_MESSAGE(
      run(R"("t": {"replay": {"file": "a.jsonl", "time": "T"}})", "--write t=b.jsonl") == 0, out());
  CHECK(read("b.jsonl") == rows);
  REQUIRE(run(R"("t": {"empty_table": 2, "steps": [{"view": "X = -ii / 0.0"}]})",
              "--write t=b.jsonl") == 0);
  CHECK(read("b.jsonl") == "{\"X\":\"NaN\"}\n{\"X\":\"-Infinity\"}\n");
  const std::string odd = R"({"X":1.0,"Only":"NaN","V":["NaN",2.0],"S":"NaN"})"
                          "\n"
                          R"({"X":"NaN","Only":"Infinity","V":["-Infinity"],"S":"\"X\":\"NaN\\"})"
                          "\n";
  write("a.jsonl", odd);
  REQUIRE_MESSAGE(run(R"x("t": {"read": "a.jsonl", "steps": [{"where": "!isFinite(X + Only)"}]})x",
                      "--write t=b.jsonl") == 0,
                  out());
  CHECK(read("b.jsonl") == odd);

  std::string many;
  for (int row = 0; row < 40'000; ++row) {
    many += "{\"X\": 1}\n";
  }
  const std::string total = R"("t": {"read": "a.jsonl", "steps": [{"sum_by": []}]})";
  write("a.jsonl", many + "\n{\"X\": 0.5, \"Late Key\": 7}");
  REQUIRE(run(total, "--write t=t.csv") == 0);
  CHECK(read("t.csv") == "X,Late_Key\n40000.5,7\n");
  for (const char* bad : {R"({"X": "one"})", R"({"X": )", "[1]", "{} {}"}) {
    write("a.jsonl", many + "\n" + bad + "\n{}\n");
    CHECK(run(total, "") == 2);
    CHECK(out() == Contains("a.jsonl: line 40002"));
  }
}

TEST_CASE_FIXTURE(Live, "the options that errors name reach JSON Lines and streams") {
  const std::string options = R"("day_first": true, "null_values": ["-"])";
  write("a.jsonl", "{\"D\": \"01/02/2024\", \"X\": \"-\", \"S\": \"caf\xe9\"}");
  REQUIRE(run(R"("t": {"read": {"file": "a.jsonl", "encoding": "latin1", )" + options + "}}",
              "--write t=t.csv") == 0);
  CHECK(read("t.csv") == "D,X,S\n2024-02-01,,café\n");
  REQUIRE(run(R"("t": {"stream": {"columns": {"D": "date", "X": "double"}, "decimal": ",",
                                  "skip_totals": true, )" +
                  options + "}}",
              "--write t=t.csv", "Title\nD;X\n01/02/2024;1,5\n-;2\nTotal;3,5\n") == 0);
  CHECK(read("t.csv") == "D,X\n2024-02-01,1.5\n,2.0\n");
}

TEST_CASE_FIXTURE(Live, "standard input shows as it arrives, and ends the run") {
  start(stream(""), "--log t=log.csv --write t=t.csv");
  send("Size,Other,Sym\r\n1,x,A\r\n2,x,\"B\n");
  await_in("log.csv", "added,A,1\n");
  send("b\"\r\n3");
  await_in("log.csv", "b\",2\n");
  send("4,x,C");
  CHECK(finish() == 0);
  CHECK(read("t.csv") == "Sym,Size\nA,1\n\"B\nb\",2\nC,34\n");
  CHECK(run(stream(""), "--write t=t.csv") == 0);
  CHECK(read("t.csv") == "Sym,Size\n");
}

TEST_CASE_FIXTURE(Live, "a bad line of a stream is named, and the log is kept") {
  start(stream(R"(, "format": "jsonl", "blink": true)"), "--log t=log.csv");
  send("{\"Sym\": \"A\", \"Size\": 1, \"Other\": {}}\n\n");
  await_in("log.csv", "added,A,1\n");
  send("{\"Size\": 1.5}\n");
  CHECK(finish() == 2);
  CHECK(out() == Contains("standard input: line 3, column 'Size'"));
  CHECK(read("log.csv").ends_with("added,A,1\n"));
  // The rows before it count, although they came in the same read.
  for (const char* bad : {"C,x\nD,4\n", "C,3,3\nD,4\n", "\xff,3\n", "\"C,3"}) {
    CHECK(run(stream(""), "--log t=log.csv --trace trace.jsonl",
              std::string("Sym,Size\nA,1\nB,2\n") + bad) == 2);
    CHECK(out() == Contains("line 4"));
    CHECK(read("log.csv").ends_with("added,B,2\n"));
    CHECK(std::ranges::count(read("log.csv"), '\n') == 3);
    CHECK(read("trace.jsonl").find(R"("event":"cycle")") != std::string::npos);
  }
  for (const auto& [input, message] : {std::pair{"Sym,Size\nA,1\nB,x\n", "line 3, column 'Size'"},
                                       {"Sym,Size\nA,1,2\n", "line 2: the row has 3"},
                                       {"Sym,Size\n\"A,1\n", "line 2: a quote"},
                                       {"Sym,Sise\n", "line 1, the header"}}) {
    CHECK(run(stream(""), "", input) == 2);
    CHECK(out() == Contains(message));
  }
  CHECK(run(R"("t": {"stream": {"columns": {"D": "date"}}})", "", "D\n01/02/2024\n") == 2);
  CHECK(out() == Contains("day_first"));
}

TEST_CASE_FIXTURE(Live, "a growing file is followed until a signal") {
  write("in.csv", "A,1\nB,");
  start(stream(R"(, "file": "in.csv", "follow": true, "header": false)"),
        "--log t=log.csv --write t=t.csv");
  await_in("log.csv", "A,1\n");
  std::ofstream(*this / "in.csv", std::ios::app) << "2\nC,3";
  await_in("log.csv", "B,2\n");
  signal(SIGTERM);
  CHECK(finish() == 0);
  CHECK(read("t.csv") == "Sym,Size\nA,1\nB,2\n");
  CHECK(out() == "");
}

TEST_CASE_FIXTURE(Live,
                  "a signal leaves no row of a stream in a mirror, and the trace can be watched") {
  write("in.csv", "Sym,Size\nA,1\n");
  start(
      R"("t": {"graph": "a", "stream": {"file": "in.csv", "follow": true, "columns": {"Sym": "string"}}},
           "late": {"graph": "b", "mirror": "t", "delay": "1h"},
           "later": {"graph": "a", "mirror": "late", "delay": "1h"})",
      "--write later=later.csv --trace trace.jsonl", R"("a": {"cycle": "10ms"}, "b": {})");
  await_in("trace.jsonl", R"("event":"cycle")");
  signal(SIGHUP);
  CHECK(finish() == 0);
  CHECK(read("later.csv") == "Sym\nA\n");
}

TEST_CASE_FIXTURE(Live,
                  "a paced run traces its lateness, and its last deliveries wait their turn") {
  const std::string tables = R"("g": {"generator": {"rate": 100, "rows": 3}},
                                "t": {"mirror": "g", "delay": "24h"})";
  // No machine keeps this pace.
  REQUIRE(run(tables, "--realtime --speed 1e7 --trace trace.jsonl") == 0);
  CHECK(read("trace.jsonl").find(R"("target_ns":1,)") != std::string::npos);
  CHECK(read("trace.jsonl").find(R"("late_ns":0,)") == std::string::npos);

  start(tables, "--realtime --log g=g.csv --write t=t.csv");
  await_in("g.csv", "00.020Z");
  signal(SIGINT);
  CHECK(finish() == 0);
  CHECK(read("t.csv") == "Timestamp\n");
}

TEST_CASE_FIXTURE(Live, "a trace replaces no input") {
  const std::string trades = read("trades.csv");
  CHECK(run(top, "--trace trades.csv") == 2);
  CHECK(run(top, "--trace trades.csv --trace-rotate 1000") == 2);
  CHECK(read("trades.csv") == trades);
  CHECK(run(top, "--trace t.jsonl --trace-rotate 1000 --write t=t.jsonl") == 2);
}

TEST_CASE_FIXTURE(Live, "a named pipe is read until its writer leaves") {
  REQUIRE(::mkfifo((*this / "in.csv").c_str(), 0600) == 0);
  start(stream(R"(, "file": "in.csv")"), "--write t=t.csv");
  int pipe = -1;
  await([&] {
    pipe = ::open((*this / "in.csv").c_str(), O_WRONLY | O_NONBLOCK);
    return pipe >= 0;
  });
  const std::string rows = "Sym,Size\nA,1\n";
  CHECK(::write(pipe, rows.data(), rows.size()) == std::ssize(rows));
  ::close(pipe);
  CHECK(finish() == 0);
  CHECK(read("t.csv") == rows);
}

TEST_CASE_FIXTURE(Live, "a long simulated run shows progress, and Ctrl-C leaves whole files") {
  start(endless, "--from 2024-01-02T00:00:00Z --until 2200-01-01T00:00:00Z --write t=t.csv "
                 "--trace trace.jsonl --trace-slower-than 1h 2>" +
                     open_terminal());
  await_shown("Graph main: ");
  signal(SIGINT);
  CHECK(finish() == 128 + SIGINT);
  CHECK(shown.find("interrupted") != std::string::npos);
  CHECK(out() == "");
  CHECK(read("t.csv").starts_with("Timestamp\n2024-"));
  CHECK(read("trace.jsonl").ends_with("}\n"));
  CHECK(!has_hidden_file());
}

TEST_CASE_FIXTURE(Live, "a second signal kills, and leaves no hidden file") {
  // The run never gets past opening a query file that is a pipe with no writer.
  REQUIRE(::mkfifo((*this / "stuck.json").c_str(), 0600) == 0);
  launch("stuck.json --trace trace.jsonl");
  await([&] { return has_hidden_file(); });
  await([&] {
    signal(SIGINT);
    return !has_hidden_file() && has_exited();
  });
  CHECK(finish() == -SIGINT);
}

TEST_CASE_FIXTURE(Live, "a terminal shows the tables ticking, and their text stays text") {
  start(stream(""), ">" + open_terminal());
  send("Sym,Size\nfirst\x1b]0;title\a,1\n");
  await_shown("first\\x1b]0;title");
  send("second,2\n");
  await_shown("second");
  CHECK(shown.find("99th percentile") != std::string::npos);
  CHECK(finish() == 0);
  CHECK(shown.find("\x1b]") == std::string::npos);

  REQUIRE(run(top, "--print t") == 0);
  const doctest::String simulated = out();
  REQUIRE(run(top, "--print t --realtime --speed 6") == 0);
  CHECK(out() == simulated);
}

} // namespace
} // namespace tickgraph::testing
