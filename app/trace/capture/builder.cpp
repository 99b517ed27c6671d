#include "trace/capture/builder.h"

#include "trace/capture/symbol.h"

namespace texscope::trace {
namespace {

constexpr std::size_t most_notes = 200;

void read_place(const Field& event, Place& place) {
    place.line = {event["file"].text(), std::max(event["line"].integer(), 0)};
    place.function = event["function"].text();
    place.gl_function = event["gl_function"].text();
    place.gives_gl_storage = gives_gl_storage(place.gl_function);
    place.copy = event["copy"].text();
}

}  // namespace

bool is_hash(std::string_view text) {
    return text.size() == 32 && text.find_first_not_of("0123456789abcdef") == std::string::npos;
}

CallDetails& details_of(Call& call) {
    if (!call.optional_details) call.optional_details = std::make_unique<CallDetails>();
    return *call.optional_details;
}

std::optional<ResourceIndex> CaptureBuilder::Numbering::resource(const Field& id) const {
    const auto found = resources.find(id.count());
    return id && found != resources.end() ? std::optional(found->second) : std::nullopt;
}

/// A process that calls exec keeps its pid but restarts its event ids, so the numbering is reset.
CaptureBuilder::Numbering& CaptureBuilder::start_process(const Field& event) {
    capture.processes.push_back(
        {event["pid"].integer(), event["program"].text(), event["driver"].integer()});
    return numberings_[event["pid"].count()] = {static_cast<u32>(capture.processes.size() - 1)};
}

u32 CaptureBuilder::kernel_with_symbol(const std::string& symbol) {
    const auto [entry, is_new] = kernels_.try_emplace(symbol, capture.kernels.size());
    if (!is_new) return entry->second;
    Demangled demangled = demangle_kernel(symbol);
    Kernel& kernel = capture.kernels.emplace_back(Kernel{symbol, std::move(demangled.name)});
    for (std::string& type : demangled.parameter_types)
        kernel.parameters.push_back({std::move(type)});
    return entry->second;
}

void CaptureBuilder::add_stack(Numbering& numbering, const Field& event) {
    const Field frame = event["frames"].at(0);
    numbering.places[event["id"].count()] = static_cast<u32>(capture.places.size());
    Place& place = capture.places.emplace_back();
    if (frame) place.module = std::filesystem::path(frame.at(0).text()).filename();
}

void CaptureBuilder::add_kernel_source(const Field& event) {
    Kernel& kernel = capture.kernels[kernel_with_symbol(event["symbol"].text())];
    read_place(event, kernel.place);
    std::size_t index = 0;
    event["parameters"].each([&](const Field& parameter) {
        if (index == kernel.parameters.size()) kernel.parameters.emplace_back();
        kernel.parameters[index].declared_type = parameter["type"].text();
        kernel.parameters[index++].name = parameter["name"].text();
    });
}

void CaptureBuilder::add_source(const Field& event) {
    PartialSource& source = capture.sources[event["copy"].text()];
    source.file = event["file"].text();
    source.digest = event["sha256"].text();
    int number = std::clamp(event["line"].integer(), 0, 1 << 30);
    event["lines"].each([&](const Field& line) {
        source.lines_around_calls[number++] = split(line.view(), '\n')[0];
    });
}

void CaptureBuilder::add_snapshot(const Numbering& numbering, const Field& event) {
    const auto call = numbering.calls.find(event["call"].count());
    const std::optional<ResourceIndex> index = numbering.resource(event["resource"]);
    if (call == numbering.calls.end() || !index || !capture.resources[*index].has_texels()) return;
    if (!is_hash(event["hash"].view())) return note("skipped a snapshot whose name is no hash");
    RecordedResource& resource = capture.resources[*index];
    TexelSnapshot snapshot{call->second,
                           event["when"].view() == "after",
                           std::clamp(event["level"].integer(), 0, resource.array.levels - 1),
                           event["hash"].text(),
                           event["non_finite"].count(),
                           event["first_non_finite"].count()};
    // Texels that come up again are stored again.
    capture.thinned.erase(snapshot.hash);
    // Threads can finish their calls in another order than they began them.
    auto place = resource.snapshots.end();
    while (place != resource.snapshots.begin() && std::prev(place)->call > snapshot.call) --place;
    const auto earlier =
        std::find_if(std::make_reverse_iterator(place), resource.snapshots.rend(),
                     [&](const TexelSnapshot& one) { return one.level == snapshot.level; });
    if (earlier != resource.snapshots.rend() && earlier->hash == snapshot.hash) {
        // The bytes are unchanged, but are now known to be floats, so update the NaN and infinity
        // count.
        earlier->non_finite = snapshot.non_finite;
        earlier->first_non_finite = snapshot.first_non_finite;
        return;
    }
    std::vector<ResourceIndex>& changed = capture.calls[snapshot.call].changed;
    if (snapshot.after && std::count(changed.begin(), changed.end(), *index) == 0)
        changed.push_back(*index);
    const auto in_life =
        std::lower_bound(resource.life.begin(), resource.life.end(), snapshot.call);
    if (snapshot.after && (in_life == resource.life.end() || *in_life != snapshot.call))
        resource.life.insert(in_life, snapshot.call);
    resource.snapshots.insert(place, std::move(snapshot));
    ++capture.snapshots;
}

void CaptureBuilder::add_outcome(const Numbering& numbering, const Field& event) {
    const auto found = numbering.calls.find(event["call"].count());
    if (found == numbering.calls.end()) return;
    Call& call = capture.calls[found->second];
    call.observed = event["observed"].flag();
    if (call.launch && event["captured"].flag()) call.launch->is_deferred = true;
    if (event["unobserved"]) details_of(call).unobserved = event["unobserved"].text();
    if (!event["fault"]) return;
    details_of(call).fault = event["fault"].integer();
    details_of(call).fault_name = event["error"].text();
}

void CaptureBuilder::add_note(const Field& event) {
    const std::string text = event["text"].text();
    if (event["budget"].flag() && !capture.budget_reached && !capture.calls.empty())
        capture.budget_reached = static_cast<CallIndex>(capture.calls.size() - 1);
    if (event["fatal"].flag()) capture.failure = text;
    note(text);
}

void CaptureBuilder::note(const std::string& text) {
    std::vector<std::string>& notes = capture.notes;
    if (notes.size() < most_notes && std::count(notes.begin(), notes.end(), text) == 0)
        notes.push_back(text);
}

void CaptureBuilder::add(const Field& event) {
    const std::string_view kind = event["event"].view();
    if (kind == "note") return add_note(event);
    if (kind == "thinned")
        return event["hashes"].each(
            [&](const Field& hash) { capture.thinned.insert(hash.text()); });
    if (kind == "kernel") return add_kernel_source(event);
    if (kind == "source") return add_source(event);
    if (kind == "exit") capture.ending = {event["status"].integer(), event["signal"].integer()};
    if (kind == "file") capture.kernel_files[event["file"].text()] = event["copy"].text();
    const bool is_of_checks = is_one_of(kind, "code start site hit checked unchecked");
    if (!is_of_checks && !is_one_of(kind, "call snapshot outcome stack place device process"))
        return;

    const auto known = numberings_.find(event["pid"].count());
    Numbering& numbering =
        kind == "process" || known == numberings_.end() ? start_process(event) : known->second;
    if (kind == "call") return add_call(numbering, event);
    if (is_of_checks) return add_check_event(numbering, event);
    if (kind == "snapshot") return add_snapshot(numbering, event);
    if (kind == "outcome") return add_outcome(numbering, event);
    if (kind == "stack") return add_stack(numbering, event);
    if (kind == "device") {
        capture.processes[numbering.process].devices.push_back(
            {event["index"].integer(), event["name"].text(), event["architecture"].integer()});
    }
    const auto place = numbering.places.find(event["stack"].count());
    if (kind == "place" && place != numbering.places.end())
        read_place(event, capture.places[place->second]);
}

}  // namespace texscope::trace
