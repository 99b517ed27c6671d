#include "report/sarif.h"

#include <fmt/format.h>

#include "build_config.h"
#include "core/json.h"
#include "platform/files.h"

namespace texscope {
namespace fs = std::filesystem;
namespace {

std::string as_uri(const std::string& path) {
    std::string uri;
    for (const char c : path) {
        const auto byte = static_cast<unsigned char>(c);
        const bool is_plain = byte < 128 && (std::isalnum(byte) != 0 || contains("/-._~", {&c, 1}));
        uri += is_plain ? std::string(1, c) : fmt::format("%{:02X}", byte);
    }
    return uri;
}

/// In a SARIF message, square brackets would make a link.
Json sarif_message(std::string_view text) {
    std::string escaped;
    for (const char c : text) escaped.append(c == '[' || c == ']' ? "\\" : "").push_back(c);
    return {{"text", escaped}};
}

Json sarif_location(const SourceLine& where, const fs::path& root) {
    const fs::path path = (root / where.file).lexically_normal();
    const fs::path relative = path.lexically_relative(root);
    Json place{{"artifactLocation", *relative.begin() != ".."
                                        ? Json{{"uri", as_uri(relative)}, {"uriBaseId", "SRCROOT"}}
                                        : Json{{"uri", "file://" + as_uri(path)}}}};
    if (where.line > 0) place["region"] = {{"startLine", where.line}};
    return {{"physicalLocation", place}};
}

Json sarif_result(const Finding& finding, const fs::path& root) {
    std::string text = finding.message;
    for (const std::string& more : {describe_occurrence(finding), finding.hint})
        text += more.empty() ? "" : "\n" + more;
    Json result{{"ruleId", rule_info(finding.rule).id},
                {"level", name_of(finding.severity)},
                {"message", sarif_message(text)},
                {"occurrenceCount", std::max<u64>(finding.count, 1)}};
    if (!finding.where.file.empty())
        result["locations"].push_back(sarif_location(finding.where, root));
    for (const SourceLine& other : finding.other_lines)
        result["relatedLocations"].push_back(sarif_location(other, root));
    return result;
}

/// The checkout that the working directory is in: a code host resolves paths against its top.
fs::path source_root() {
    const fs::path here = fs::current_path();
    for (fs::path folder = here; folder.has_relative_path(); folder = folder.parent_path()) {
        if (file_stamp(folder / ".git") != 0) return folder;
    }
    return here;
}

}  // namespace

std::string sarif_text(const std::vector<Finding>& findings, const fs::path& root,
                       const std::string& failure) {
    Json rules = Json::array();
    for (const RuleInfo& rule : all_rules()) {
        rules.push_back({{"id", rule.id},
                         {"shortDescription", sarif_message(rule.fires_when)},
                         {"defaultConfiguration", {{"level", name_of(rule.severity)}}}});
    }
    Json invocation{{"executionSuccessful", failure.empty()}};
    if (!failure.empty())
        invocation["toolExecutionNotifications"].push_back(
            {{"level", "error"}, {"message", sarif_message(failure)}});
    Json run{
        {"tool",
         {{"driver", {{"name", "texscope"}, {"version", TEXSCOPE_VERSION}, {"rules", rules}}}}},
        {"invocations", Json::array({invocation})},
        {"originalUriBaseIds", {{"SRCROOT", {{"uri", "file://" + as_uri(root / "")}}}}},
        {"results", Json::array()}};
    for (const Finding& finding : findings) run["results"].push_back(sarif_result(finding, root));
    return dump_json({{"version", "2.1.0"}, {"runs", Json::array({run})}});
}

void save_sarif(const std::string& path, const std::vector<Finding>& findings,
                const std::string& failure) {
    if (path.empty()) return;
    // A program that was built with a prefix map has paths that start from the top already.
    std::vector<Finding> placed = findings;
    for (Finding& finding : placed) {
        const auto resolve = [](SourceLine& where) {
            if (file_stamp(where.file) != 0) where.file = fs::absolute(where.file);
        };
        resolve(finding.where);
        for (SourceLine& other : finding.other_lines) resolve(other);
    }
    write_file_atomically(path, {sarif_text(placed, source_root(), failure), "\n"});
}

}  // namespace texscope
