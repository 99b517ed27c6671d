#include "trace/recorder/files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <fstream>
#include <sstream>

#include "trace/recorder/event_log.h"

namespace texscope::recorder {

bool store_file(const std::string& folder, const std::string& name, std::string_view contents) {
    mkdir(folder.c_str(), 0777);
    const std::string path = folder + "/" + name;
    const std::string draft = fmt::format("{}.{}", path, gettid());
    const int out = open(draft.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    const bool is_stored =
        out >= 0 && write_fully(out, contents) && rename(draft.c_str(), path.c_str()) == 0;
    const int cause = errno;
    if (out >= 0) close(out);
    if (!is_stored) unlink(draft.c_str());
    errno = cause;
    return is_stored;
}

std::string read_whole_file(const std::string& path) {
    std::ostringstream contents;
    contents << std::ifstream(path, std::ios::binary).rdbuf();
    return std::move(contents).str();
}

}  // namespace texscope::recorder
