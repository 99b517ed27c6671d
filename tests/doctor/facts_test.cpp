// Reading facts from a machine and from recordings.
#include <gtest/gtest.h>

#include <filesystem>

#include "doctor/machine.h"
#include "doctor/serial.h"
#include "platform/files.h"

namespace texscope::doctor {
namespace {

namespace fs = std::filesystem;

Facts recorded(const char* name) {
    return read_facts(
        read_text_file(fs::path(TEXSCOPE_SOURCE_DIR) / "tests/fixtures/doctor" / name));
}

TEST(DoctorRecordings, NoDriver) {
    const Diagnosis diagnosis = diagnose(recorded("no-driver.json"));
    EXPECT_EQ(diagnosis.first_failure, Stage::driver);
    EXPECT_EQ(diagnosis.verdicts.at(0).id, "no-driver");
}

TEST(DoctorRecordings, GlOnTheGpu) {
    const Facts facts = recorded("gl-on-gpu.json");
    EXPECT_TRUE(diagnose(facts).interop_works);
    EXPECT_TRUE(diagnose(facts).verdicts.empty());
    EXPECT_EQ(facts.probe.registered_formats.size(), 31U);
    for (const std::string& format : facts.probe.refused_formats)
        EXPECT_TRUE(format.ends_with("_snorm")) << format;
}

TEST(DoctorRecordings, GlOnMesaBesideTheGpu) {
    const Diagnosis diagnosis = diagnose(recorded("gl-on-mesa.json"));
    EXPECT_EQ(diagnosis.first_failure, Stage::gl_device);
    ASSERT_EQ(diagnosis.verdicts.size(), 1U);
    EXPECT_EQ(diagnosis.verdicts[0].id, "software-gl");
}

TEST(DoctorFacts, ComeFromSysfsAndProc) {
    const TemporaryFolder root(fs::temp_directory_path());
    const auto write = [&](const fs::path& name, std::string_view text) {
        fs::create_directories((root.path() / name).parent_path());
        write_file_atomically(root.path() / name, {text, "\n"}, Durability::quick);
    };
    EXPECT_TRUE(read_machine(root.path()).pci_displays.empty());

    const fs::path pci = "sys/bus/pci/devices";
    write(pci / "0000:01:00.0/class", "0x030200");
    write(pci / "0000:01:00.0/vendor", "0x10de");
    write(pci / "0000:01:00.1/class", "0x040300");  // the GPU's audio
    fs::create_symlink("../../drivers/nvidia", root.path() / pci / "0000:01:00.0/driver");
    write("proc/driver/nvidia/version",
          "NVRM version: NVIDIA UNIX Open Kernel Module for x86_64  580.65.06  Release Build");
    const Machine machine = read_machine(root.path());
    ASSERT_EQ(machine.pci_displays.size(), 1U);
    EXPECT_EQ(machine.pci_displays[0].vendor, "10de");
    EXPECT_EQ(machine.pci_displays[0].driver, "nvidia");
    EXPECT_EQ(machine.kernel_module, "580.65.06");
}

TEST(DoctorFacts, NameNobody) {
    Facts facts;
    facts.machine.variables = {{"LD_LIBRARY_PATH", "/home/ann/lib:/scratch/ann/lib:/opt/annex"},
                               {"DISPLAY", "desk.example.org:0"}};
    facts.probe.why_egl = "Failed to open display desk.example.org:0";
    anonymize(facts, {"ann", "/home/ann/"});
    EXPECT_EQ(facts.machine.variable("LD_LIBRARY_PATH"), "~/lib:/scratch/USER/lib:/opt/annex");
    EXPECT_EQ(facts.machine.variable("DISPLAY"), "HOST:0");
    EXPECT_EQ(facts.probe.why_egl, "Failed to open display HOST:0");
}

}  // namespace
}  // namespace texscope::doctor
