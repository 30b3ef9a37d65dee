// replay SCRIPT...: checks that each script gets its recorded answers through the C ABI.
//
// It knows the commands that the conformance histories use, which quote no words, and stops at any other.
#include <fairlot.hpp>
#include <fstream>
#include <iostream>
#include <map>
#include <sstream>

using namespace fairlot;

static Names split(const std::string &text, char separator) {
    Names words;
    std::istringstream stream(text);
    for (std::string word; std::getline(stream, word, separator);) words.push_back(word);
    return words;
}

static Duration seconds(const std::string &text) {
    return std::chrono::round<Duration>(std::chrono::duration<double>(std::stod(text)));
}

/// The words of a command, with its `KEY=VALUE` options set apart.
struct Command {
    explicit Command(const std::string &line) {
        for (const std::string &word : split(line, ' ')) {
            std::size_t equals = word.find('=');
            if (equals == word.npos) words.push_back(word);
            else options[word.substr(0, equals)] = word.substr(equals + 1);
        }
    }

    const std::string &operator[](std::size_t index) const { return words.at(index); }
    OptionalText optional(std::size_t index) const {
        return index < words.size() ? OptionalText(words[index]) : OptionalText();
    }
    std::optional<std::string> option(const std::string &key) const {
        return options.count(key) ? std::optional(options.at(key)) : std::nullopt;
    }

    Names words;
    std::map<std::string, std::string> options;
};

/// The numbers that a script gives to offers, or to leases.
template <class Id>
class Numbers {
public:
    std::string add(Id id) {
        open_[++last_] = id;
        return std::to_string(last_);
    }
    std::string remove(Id id) {
        auto found = std::find_if(open_.begin(), open_.end(), [&](auto entry) { return entry.second == id; });
        if (found == open_.end()) throw std::logic_error("an id ended that was not open");
        int number = found->first;
        open_.erase(found);
        return std::to_string(number);
    }
    /// A number that is not open gives the zero id, so that it is the library that refuses it.
    std::vector<Id> select(const std::string &which) const {
        std::vector<Id> ids;
        for (auto [number, id] : open_)
            if (which == "all" || which == std::to_string(number)) ids.push_back(id);
        if (ids.empty() && which != "all") ids.emplace_back();
        return ids;
    }

private:
    std::map<int, Id> open_;
    int last_ = 0;
};

class Replay {
public:
    /// Runs a command, and gives its answers.
    Names run(const Command &command) {
        answers_.clear();
        begun_.clear();
        try {
            execute(command);
        } catch (const Error &) {
            answers_.push_back("error");
        }
        while (allocator_.poll(events_).value() > 0)
            for (Event event : events_)
                answers_.push_back(event.kind == EventKind::Lost ? "lost " + leases_.remove(event.lease)
                                                                 : "rescind " + offers_.remove(event.offer));
        for (LeaseId lease : begun_) answers_.push_back("lease " + leases_.add(lease));
        allocator_.audit().value();
        return answers_;
    }

private:
    void execute(const Command &command) {
        const std::string &verb = command[0];
        if (verb == "config") configure(command);
        else if (verb == "agent") change_agent(command).value();
        else if (verb == "framework") change_framework(command).value();
        else if (verb == "offer") offer();
        else if (verb == "accept" || verb == "decline") answer(command);
        else if (verb == "release") release(command[1]);
        else if (verb == "adopt") adopt(command);
        else change(command).value();
    }

    void configure(const Command &command) {
        Options options;
        if (command.option("fairness") == "all") options.fairness = Fairness::All;
        options.exclude = split(command.option("exclude").value_or(""), ',');
        options.min_offer = command.option("min-offer");
        if (auto timeout = command.option("offer-timeout")) options.offer_timeout = seconds(*timeout);
        allocator_ = Allocator::create(options).value();
        catalogue_ = allocator_.catalogue();
    }

    Result<void> change_agent(const Command &command) {
        const std::string &verb = command[1], &name = command[2];
        if (verb == "add") return allocator_.add_agent(name, parse(command[3]));
        if (verb == "update") return allocator_.update(agent(name), parse(command[3]));
        return remove_or_switch(verb, agent(name));
    }

    Result<void> change_framework(const Command &command) {
        const std::string &verb = command[1], &name = command[2];
        if (verb == "add") return allocator_.add_framework(name, split(command[3], ','));
        return remove_or_switch(verb, framework(name));
    }

    template <class Id>
    Result<void> remove_or_switch(const std::string &verb, Id id) {
        if (verb == "remove") return allocator_.remove(id);
        if (verb == "activate" || verb == "deactivate") return allocator_.set_active(id, verb == "activate");
        throw std::logic_error("cannot " + verb);
    }

    Result<void> change(const Command &command) {
        const std::string &verb = command[0], &first = command[1];
        auto bounds = [&](const char *key) {
            return catalogue_.parse_bounds(command.option(key).value_or("")).value();
        };
        if (verb == "suppress") return allocator_.suppress(framework(first), command.optional(2));
        if (verb == "revive") return allocator_.revive(framework(first), command.optional(2));
        if (verb == "weight") return allocator_.set_weight(first, std::stod(command[2]));
        if (verb == "quota") return allocator_.set_quota(first, bounds("guarantee"), bounds("limit"));
        if (verb == "reserve") return allocator_.reserve(agent(first), parse(command[2]));
        if (verb == "unreserve") return allocator_.unreserve(agent(first), parse(command[2]));
        if (verb == "tick") return allocator_.set_time(allocator_.time().value() + seconds(first));
        throw std::logic_error("cannot " + verb);
    }

    void offer() {
        allocator_.cycle().value();
        Resources offered;
        while (allocator_.poll(batch_).value() > 0) {
            for (Offer offer : batch_) {
                allocator_.offer(offer.id, &offered).value();
                std::string line = "offer " + offers_.add(offer.id);
                for (auto &word : {allocator_.name(offer.framework), allocator_.path(offer.role),
                                   allocator_.name(offer.agent), catalogue_.print(offered)})
                    line += " " + word.value();
                answers_.push_back(line);
            }
        }
    }

    void answer(const Command &command) {
        Duration refusal = seconds(command.option("refuse").value_or("0"));
        std::vector<Resources> parts;
        for (std::size_t word = 2; word < command.words.size(); word++) parts.push_back(parse(command[word]));
        for (OfferId offer : offers_.select(command[1])) {
            if (command[0] == "decline") allocator_.decline(offer, refusal).value();
            else if (command[1] == "all") allocator_.accept_fitting(offer, parts, begun_, refusal).value();
            else allocator_.accept(offer, parts, begun_, refusal).value();
            offers_.remove(offer);
        }
    }

    void release(const std::string &which) {
        for (LeaseId lease : leases_.select(which)) {
            allocator_.release(lease).value();
            leases_.remove(lease);
        }
    }

    void adopt(const Command &command) {
        Resources held = parse(command[4]);
        LeaseId lease = allocator_.adopt(framework(command[1]), command[2], agent(command[3]), held).value();
        begun_.push_back(lease);
    }

    AgentId agent(const std::string &name) { return allocator_.find_agent(name).value(); }
    FrameworkId framework(const std::string &name) { return allocator_.find_framework(name).value(); }
    Resources parse(const std::string &text) { return catalogue_.parse(text).value(); }

    Allocator allocator_ = Allocator::create().value();
    Catalogue catalogue_ = allocator_.catalogue();
    // The batches are small, so that most answers take several polls.
    Offers batch_{3};
    Events events_{2};
    Numbers<OfferId> offers_;
    Numbers<LeaseId> leases_;
    std::vector<LeaseId> begun_;
    Names answers_;
};

/// Says whether the script, with the replay's answers in place of its own, is the same script.
static bool passes(const char *path) {
    std::ifstream file(path);
    Names recorded, replayed;
    Replay replay;
    for (std::string line; std::getline(file, line);) {
        if (line.empty() || line[0] == '#') continue;
        recorded.push_back(line);
        if (line[0] == '>') continue;
        replayed.push_back(line);
        for (const std::string &answer : replay.run(Command(line))) replayed.push_back("> " + answer);
    }
    recorded.push_back("the end");
    replayed.push_back("the end");
    auto [want, got] = std::mismatch(recorded.begin(), recorded.end(), replayed.begin(), replayed.end());
    if (want != recorded.end()) std::cerr << path << ": `" << *got << "` is not `" << *want << "`\n";
    return file.eof() && want == recorded.end();
}

int main(int argc, char **argv) {
    auto passed = std::count_if(argv + 1, argv + argc, passes);
    std::cout << passed << " of " << argc - 1 << " histories give their answers\n";
    return passed == argc - 1 ? 0 : 1;
}
