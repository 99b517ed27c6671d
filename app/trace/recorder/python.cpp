#include "trace/recorder/python.h"

#include <dlfcn.h>
#include <sys/types.h>

#include <condition_variable>
#include <csignal>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>

namespace texscope::recorder {
namespace {

using PyObject = void;

/// Python's own limit for holding its lock against another thread is 5 ms.
constexpr std::chrono::milliseconds longest_wait_for_python(100);

/// Leaves its answer in `ptx`. It fails without one if a release of Numba is built otherwise.
constexpr const char* numba_question = R"(
import sys
frame = sys._getframe()
while frame and not (frame.f_code.co_name == "get_cufunc" and "numba" in frame.f_code.co_filename):
    frame = frame.f_back
if frame:
    library = frame.f_locals["self"]
    [target] = [key for key, cubin in library._cubin_cache.items() if cubin is frame.f_locals["cubin"]]
    ptx = library.get_lto_ptx(target) if library._lto else library.get_asm_str(target)
)";

struct Python {
    template <class Function>
    Function* find(const char* name, const char* older_name = nullptr) {
        void* found = dlsym(RTLD_DEFAULT, name);
        if (found == nullptr && older_name != nullptr) found = dlsym(RTLD_DEFAULT, older_name);
        is_here = is_here && found != nullptr;
        return reinterpret_cast<Function*>(found);
    }

    bool is_here = true;
#define TEXSCOPE_PYTHON(name, ...) std::add_pointer_t<__VA_ARGS__> name = find<__VA_ARGS__>(#name)
    TEXSCOPE_PYTHON(Py_IsInitialized, int());
    TEXSCOPE_PYTHON(Py_DecRef, void(PyObject*));
    TEXSCOPE_PYTHON(PyGILState_GetThisThreadState, void*());
    TEXSCOPE_PYTHON(PyGILState_Check, int());
    TEXSCOPE_PYTHON(PyGILState_Ensure, int());
    TEXSCOPE_PYTHON(PyGILState_Release, void(int));
    TEXSCOPE_PYTHON(PyErr_Fetch, void(PyObject**, PyObject**, PyObject**));
    TEXSCOPE_PYTHON(PyErr_Restore, void(PyObject*, PyObject*, PyObject*));
    TEXSCOPE_PYTHON(PyThreadState_GetFrame, PyObject*(void*));
    TEXSCOPE_PYTHON(PyFrame_GetBack, PyObject*(PyObject*));
    TEXSCOPE_PYTHON(PyFrame_GetCode, PyObject*(PyObject*));
    TEXSCOPE_PYTHON(PyFrame_GetLineNumber, int(PyObject*));
    TEXSCOPE_PYTHON(PyObject_GetAttrString, PyObject*(PyObject*, const char*));
    TEXSCOPE_PYTHON(PyUnicode_AsUTF8, const char*(PyObject*));
    TEXSCOPE_PYTHON(PyImport_GetModuleDict, PyObject*());
    TEXSCOPE_PYTHON(PyDict_Next, int(PyObject*, ssize_t*, PyObject**, PyObject**));
    TEXSCOPE_PYTHON(PyModule_GetFilenameObject, PyObject*(PyObject*));
    TEXSCOPE_PYTHON(PyDict_New, PyObject*());
    TEXSCOPE_PYTHON(PyRun_StringFlags, PyObject*(const char*, int, PyObject*, PyObject*, void*));
    TEXSCOPE_PYTHON(PyMapping_GetItemString, PyObject*(PyObject*, const char*));
    TEXSCOPE_PYTHON(PyGC_Disable, int());
    TEXSCOPE_PYTHON(PyGC_Enable, int());
    int (*is_finalizing)() = find<int()>("Py_IsFinalizing", "_Py_IsFinalizing");
};

const Python& python() {
    static const Python functions;
    return functions;
}

using Reference = std::unique_ptr<PyObject, void (*)(PyObject*)>;

Reference owned(PyObject* object) { return {object, python().Py_DecRef}; }

/// Takes over the reference.
std::string text_of(PyObject* string) {
    const Reference held = owned(string);
    const char* const text = string != nullptr ? python().PyUnicode_AsUTF8(string) : nullptr;
    return text != nullptr ? text : "";
}

bool is_users_script(std::string_view file) {
    return file.ends_with(".py") && file.find("-packages/") == std::string_view::npos &&
           file.find("/lib/python3") == std::string_view::npos &&
           file.find("/lib64/python3") == std::string_view::npos;
}

/// Leaves the thread's exception as it is. A collection could run the program's own code.
void ask_quietly(const std::function<void()>& question) {
    PyObject* error[3]{};
    python().PyErr_Fetch(&error[0], &error[1], &error[2]);
    const bool collects = python().PyGC_Disable() != 0;
    question();
    if (collects) python().PyGC_Enable();
    python().PyErr_Restore(error[0], error[1], error[2]);
}

/// Libraries give up Python's lock around CUDA calls, and may hold a lock of their own that its
/// next holder waits for. So another thread takes it for us, and the wait for that is limited.
class Questioner {
  public:
    Questioner() {
        // The program's signals must not be delivered to this thread.
        sigset_t all;
        sigset_t before;
        sigfillset(&all);
        pthread_sigmask(SIG_SETMASK, &all, &before);
        std::thread([this] { serve(); }).detach();
        pthread_sigmask(SIG_SETMASK, &before, nullptr);
    }

    void ask(const std::function<void()>& question) {
        const std::lock_guard turn(turns_);
        std::unique_lock lock(mutex_);
        question_ = &question;
        changed_.notify_all();
        changed_.wait_for(lock, longest_wait_for_python, [&] { return question_ == nullptr; });
        question_ = nullptr;
    }

  private:
    [[noreturn]] void serve() {
        for (;;) {
            std::unique_lock lock(mutex_);
            changed_.wait(lock, [&] { return question_ != nullptr; });
            lock.unlock();
            const int state = python().PyGILState_Ensure();
            lock.lock();
            if (question_ != nullptr) ask_quietly(*question_);
            python().PyGILState_Release(state);
            question_ = nullptr;
            changed_.notify_all();
        }
    }

    std::mutex turns_;
    std::mutex mutex_;
    std::condition_variable changed_;
    const std::function<void()>* question_ = nullptr;
};

/// Null unless this is a thread of a running interpreter.
void* python_thread() {
    return python().is_here && python().Py_IsInitialized() != 0 && python().is_finalizing() == 0
               ? python().PyGILState_GetThisThreadState()
               : nullptr;
}

void ask_python(const std::function<void()>& question) {
    if (python().PyGILState_Check() != 0) return ask_quietly(question);
    static Questioner& questioner = *new Questioner;
    questioner.ask(question);
}

}  // namespace

std::optional<ScriptLine> current_script_line() {
    std::optional<ScriptLine> found;
    void* const thread = python_thread();
    if (thread == nullptr) return found;
    ask_python([&] {
        for (Reference frame = owned(python().PyThreadState_GetFrame(thread)); frame && !found;
             frame = owned(python().PyFrame_GetBack(frame.get()))) {
            const Reference code = owned(python().PyFrame_GetCode(frame.get()));
            const auto attribute = [&](const char* name) {
                return text_of(python().PyObject_GetAttrString(code.get(), name));
            };
            if (const std::string file = attribute("co_filename"); is_users_script(file))
                found = {file, python().PyFrame_GetLineNumber(frame.get()), attribute("co_name")};
        }
    });
    return found;
}

std::string numba_ptx() {
    constexpr int statements = 257;  // Py_file_input
    std::string ptx;
    if (python_thread() == nullptr) return ptx;
    bool has_numba = false;
    ask_python([&] {
        has_numba = owned(python().PyMapping_GetItemString(python().PyImport_GetModuleDict(),
                                                           "numba.cuda")) != nullptr;
    });
    if (!has_numba) return ptx;
    // On this thread, where Numba's own calls of CUDA are not taken for the program's.
    const int state = python().PyGILState_Ensure();
    ask_quietly([&] {
        const Reference names = owned(python().PyDict_New());
        if (names && owned(python().PyRun_StringFlags(numba_question, statements, names.get(),
                                                      names.get(), nullptr)))
            ptx = text_of(python().PyMapping_GetItemString(names.get(), "ptx"));
    });
    python().PyGILState_Release(state);
    return ptx;
}

std::vector<std::string> script_files() {
    std::vector<std::string> files;
    if (python_thread() == nullptr) return files;
    ask_python([&] {
        PyObject* const modules = python().PyImport_GetModuleDict();
        PyObject* name = nullptr;
        PyObject* module = nullptr;
        for (ssize_t at = 0; python().PyDict_Next(modules, &at, &name, &module) != 0;) {
            if (std::string file = text_of(python().PyModule_GetFilenameObject(module));
                is_users_script(file))
                files.push_back(std::move(file));
            python().PyErr_Restore(nullptr, nullptr, nullptr);
        }
    });
    return files;
}

}  // namespace texscope::recorder
