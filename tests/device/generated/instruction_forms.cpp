#include "device/generated/instruction_forms.h"

#include <random>

#include <fmt/format.h>

#include "support/ptx_runner.h"

namespace texscope::test {
namespace {

/// `<a,b>` stands for each of a and b.
constexpr std::string_view patterns[] = {
    "<add,sub,min,max,mul.lo,mul.hi>.<s,u>16 =h,$h,$h",
    "<add,sub,min,max,mul.lo,mul.hi,mul24.lo,mul24.hi>.<s,u>32 =r,$r,$r",
    "<add,sub,min,max,mul.lo,mul.hi>.<s,u>64 =l,$l,$l",
    "<div,rem>.<s,u>16 =h,$h,$h",
    "<div,rem>.<s,u>32 =r,$r,$r",
    "<div,rem>.<s,u>64 =l,$l,$l",
    "<add.sat.s32,sub.sat.s32,min.relu.s32,max.relu.s16x2,add.u16x2,min.s16x2,max.u16x2> =r,$r,$r",
    "mul.wide.<s,u>16 =r,$h,$h",
    "mul.wide.<s,u>32 =l,$r,$r",
    "mad.wide.<s,u>32 =l,$r,$r,$l",
    "<mad.lo,mad.hi,mad24.lo,mad24.hi,sad>.<s,u>32 =r,$r,$r,$r",
    "<mad,mad24>.hi.sat.s32 =r,$r,$r,$r",
    "<mad.lo,mad.hi,sad>.<s,u>64 =l,$l,$l,$l",
    "<add,sub>.cc.u32 %t,$r,$r; <addc,subc>.u32 =r,$r,$r",
    "add.cc.u64 %w,$l,$l; addc.cc.u64 %w,%w,$l; addc.u64 =l,0,0",
    "mad.<lo,hi>.cc.u32 %t,$r,$r,$r; madc.hi.u32 =r,%t,$r,%t",
    "<abs.s16,neg.s16,not.b16,cnot.b16> =h,$h",
    "<abs.s32,neg.s32,not.b32,cnot.b32,popc.b32,clz.b32,brev.b32> =r,$r",
    "<abs.s64,neg.s64,not.b64,brev.b64> =l,$l",
    "<popc,clz>.b64 =r,$l",
    "bfind<,.shiftamt>.<s,u>32 =r,$r",
    "bfind<,.shiftamt>.<s,u>64 =r,$l",
    "<and,or,xor>.b32 =r,$r,$r",
    "<and,or,xor>.pred =p,$p,$p",
    "<shl.b16,shr.u16,shr.s16> =h,$h,$n",
    "<shl.b32,shr.u32,shr.s32,szext.wrap.s32,szext.clamp.s32,szext.clamp.u32> =r,$r,$n",
    "<shl.b64,shr.u64,shr.s64> =l,$l,$n",
    "shf.<l,r>.<wrap,clamp>.b32 =r,$r,$r,$n",
    "bfe.<s,u>32 =r,$r,$n,$n",
    "bfe.<s,u>64 =l,$l,$n,$n",
    "bfi.b32 =r,$r,$r,$n,$n",
    "bfi.b64 =l,$l,$l,$n,$n",
    "bmsk.<wrap,clamp>.b32 =r,$n,$n",
    "and.b32 %t,$n,31; fns.b32 =r,$r,%t,<-3,-1,0,1,5>",
    "lop3.b32 =r,$r,$r,$r,<0x1a,0x8e,0xe8>",
    "prmt.b32<,.f4e,.b4e,.rc8,.ecl,.ecr,.rc16> =r,$r,$r,$r",
    "<dp4a,dp2a.lo,dp2a.hi>.<s,u>32.<s,u>32 =r,$r,$r,$r",
    "<vadd,vsub,vavrg,vabsdiff,vmin,vmax><2,4>.<u32.u32.u32,s32.s32.s32.sat,u32.s32.u32.add> "
    "=r,$r,$r,$r",
    "<vadd,vsub,vabsdiff>.<u32.u32.u32,s32.s32.u32>.sat =r,$r,$r",
    "vadd.<u32.u32.s32,u32.s32.s32,s32.u32.u32,s32.s32.s32>.sat =r,$r,$r",
    "<vshl,vshr>.u32.u32.u32.<clamp,wrap>.add =r,$r,$n,$r",
    "setp.<eq,ne,lt,le,gt,ge>.<s,u>32 =p,$r,$r",
    "setp.<lo,ls,hi,hs>.u64 =p,$l,$l",
    "setp.lt.<and,or,xor>.s16 %q|=p,$h,$h,!$p",
    "setp.<eq,ne,lt,le,gt,ge,equ,neu,ltu,leu,gtu,geu,num,nan><,.ftz>.f32 =p,$f,$f",
    "setp.<lt,geu>.f64 =p,$d,$d",
    "setp.<eq,lt,gtu>.<f16,bf16> =p,$x,$x",
    "setp.lt.f16x2 <%q|=p,=p|%q>,$y,$y",
    "set.lt.<u32,f32>.f32 =r,$f,$f",
    "set.lt.<u32,f16x2>.f16x2 =r,$y,$y",
    "set.ge.f16.f16 =h,$x,$x",
    "selp.b64 =l,$l,$l,$p",
    "slct.b32.s32 =r,$r,$r,$r",
    "slct<,.ftz>.b32.f32 =r,$r,$r,$f",
    "testp.<finite,infinite,number,notanumber,normal,subnormal>.f32 =p,$f",
    "<add,sub,mul>.<rn,rz,rm,rp><,.ftz,.sat>.f32 =r,$f,$f",
    "fma.<rn,rz,rm,rp><,.ftz,.sat>.f32 =r,$f,$f,$f",
    "div.<rn,rz,rm,rp,approx,full><,.ftz>.f32 =r,$f,$f",
    "<mul,div>.<rn,rz,rm,rp>.ftz.f32 =r,$t,$u",
    "fma.<rn,rp>.ftz.f32 =r,$t,$u,<0f00000000,$t>",
    "rcp.<rn,rp>.f32 %t,$t; rcp.<rn,rp>.ftz.f32 =r,%t",
    "cvt.f64.f32 %w,$t; mul.rn.f64 %w,%w,0d3fefffffd8000000; cvt.<rn,rp>.ftz.f32.f64 =r,%w",
    "<sqrt,rcp>.<rn,rz,rm,rp,approx><,.ftz>.f32 =r,$f",
    "<rsqrt,ex2,lg2,sin,cos>.approx<,.ftz>.f32 =r,$f",
    "tanh.approx.f32 =r,$f",
    "<abs,neg><,.ftz>.f32 =r,$f",
    "<min,max><,.ftz,.NaN,.xorsign.abs>.f32 =r,$f,$f",
    "copysign.f32 =r,$f,$f",
    "mul.f32 %t,$f,$f; <add,sub>.f32 =r,<%t,$f>,$f",
    "<add,sub,mul,div>.<rn,rz,rm,rp>.f64 =l,$d,$d",
    "fma.<rn,rz,rm,rp>.f64 =l,$d,$d,$d",
    "<sqrt,rcp>.<rn,rz,rm,rp>.f64 =l,$d",
    "<abs,neg,rsqrt.approx,rsqrt.approx.ftz,rcp.approx.ftz>.f64 =l,$d",
    "<min,max,copysign>.f64 =l,$d,$d",
    "<add,sub,mul>.rn<.f16,.ftz.f16,.sat.f16,.bf16> =h,$x,$x",
    "<add.rn,mul.rn,min,max.NaN>.<f16x2,bf16x2> =r,$y,$y",
    "fma.rn<.f16,.sat.f16,.relu.f16,.bf16,.relu.bf16> =h,$x,$x,$x",
    "fma.rn.<f16x2,bf16x2> =r,$y,$y,$y",
    "<abs,neg,tanh.approx>.<f16,bf16> =h,$x",
    "ex2.approx.f16 =h,$x",
    "cvt.<s,u>64.<s,u><8,16,32> =l,$r",
    "cvt.<s,u><8,16>.<s,u>32 =r,$r",
    "cvt.sat.<s8,u8,s16,u16,s32,u32>.<s,u>64 =r,$l",
    "cvt.sat.<u32.s32,s32.u32,u16.s16,s16.u16> =r,$r",
    "cvt.pack.sat.<s,u>16.s32 =r,$r,$r",
    "cvt.pack.sat.<u8,s8,u4,s2>.s32.b32 =r,$n,$r,$r",
    "cvt.<rni,rzi,rmi,rpi>.<s,u><8,16,32>.f32 =r,$f",
    "cvt.<rni,rzi,rmi,rpi>.<s,u>64.f32 =l,$f",
    "cvt.<rni,rzi,rpi>.<s,u>32.f64 =r,$d",
    "cvt.<rni,rzi>.<s,u>64.f64 =l,$d",
    "cvt.<rni,rmi>.<s32,u32>.<f16,bf16> =r,$x",
    "cvt.<rn,rz,rm,rp>.f32.<s,u>32 =r,$r",
    "cvt.<rn,rz,rm,rp>.f32.<s,u>64 =r,$l",
    "cvt.<rn,rz,rm,rp>.f64.<s,u>64 =l,$l",
    "cvt.<rn,rz,rp>.<f16,bf16>.<s,u>32 =h,$r",
    "cvt<.rni,.rzi,.rmi,.rpi,.sat,.ftz,.rmi.ftz>.f32.f32 =r,$f",
    "cvt.<rni,rzi,rmi,rpi>.f64.f64 =l,$d",
    "cvt<,.ftz>.f64.f32 =l,$f",
    "cvt.<rn,rz,rm,rp,rn.ftz>.f32.f64 =r,$d",
    "cvt.<rn,rz,rm,rp,rn.relu,rn.satfinite>.<f16,bf16>.f32 =h,$f",
    "cvt.<rn,rz>.<f16,bf16>.f64 =h,$d",
    "cvt.rn<,.relu>.<f16x2,bf16x2>.f32 =r,$f,$f",
    "cvt.f32.<f16,bf16> =r,$x",
    "cvt.<rna,rn,rz>.tf32.f32 =r,$f",
    "cvt.rn.satfinite.<e4m3x2,e5m2x2>.f32 =h,$f,$f",
    "cvt.rn.f16x2.<e4m3x2,e5m2x2> =r,$h",
};

void expand(const std::string& pattern, std::vector<std::string>& forms) {
    const std::size_t open = pattern.find('<');
    if (open == std::string::npos) return forms.push_back(pattern);
    const std::size_t close = pattern.find('>');
    for (const std::string_view choice :
         split(std::string_view(pattern).substr(open + 1, close - open - 1), ','))
        expand(pattern.substr(0, open) + std::string(choice) + pattern.substr(close + 1), forms);
}

/// Often special, often near 1, and often with few bits, so that sums cancel and ties occur.
u64 awkward_float(std::mt19937_64& random, int exponent_bits, int fraction_bits) {
    const u64 top = (u64{1} << exponent_bits) - 1;
    const u64 exponents[] = {0,
                             0,
                             1,
                             top,
                             top - 1,
                             random() % top,
                             top / 2 + random() % 66 % (top / 2),
                             top / 2 - random() % 30 % (top / 2)};
    const u64 exponent =
        random() % 2 == 0 ? exponents[random() % std::size(exponents)] : top / 2 - 2 + random() % 5;
    const u64 all = (u64{1} << fraction_bits) - 1;
    const u64 fractions[] = {
        0, 1, all, random() & all, random() & all, random() << random() % fraction_bits & all};
    return (random() % 2 << exponent_bits | exponent) << fraction_bits |
           fractions[random() % std::size(fractions)];
}

u64 awkward_operand(std::mt19937_64& random, char kind, bool is_bfloat) {
    const auto small_float = [&] {
        return is_bfloat ? awkward_float(random, 8, 7) : awkward_float(random, 5, 10);
    };
    switch (kind) {
        case 'p': return random() % 2;
        case 'n': return random() % 8 == 0 ? random() % 300 : random() % 66;
        case 'f': return awkward_float(random, 8, 23);
        case 'd': {
            // Which of two NaNs a result keeps is left open, so there is only one.
            const u64 bits = awkward_float(random, 11, 52);
            return bits << 1 > u64{0x7ff} << 53 ? u64{0xfff8} << 48 : bits;
        }
            // Products and quotients of these two land around the smallest normal number.
        case 't': return random() % 2 << 31 | (0x00800000 + random() % 4);
        case 'u': return 0x3f800000 - 8 + random() % 12;
        case 'x': return small_float();
        case 'y': {
            const u64 low = small_float();
            return small_float() << 16 | low;
        }
        default: break;
    }
    const int bits = kind == 'h' ? 16 : (kind == 'r' ? 32 : 64);
    const u64 near = random() % 5 - 2;
    const u64 any = random();
    const u64 values[] = {near,
                          (u64{1} << (bits - 1)) + near,
                          (u64{1} << any % bits) + near,
                          any >> random() % 64,
                          any,
                          any};
    return values[random() % std::size(values)] & ~u64{0} >> (64 - bits);
}

/// Of the registers that hold the kind.
std::string_view width_of(char kind) {
    if (kind == 'p') return "p";
    return kind == 'h' || kind == 'x' ? "16" : (kind == 'l' || kind == 'd' ? "64" : "32");
}

std::string form_ptx(const std::string& form, std::size_t index, int trials) {
    std::string loads;
    std::string text;
    std::string store;
    std::size_t operand = 0;
    for (std::size_t at = 0; at < form.size(); ++at) {
        if (form[at] != '$' && form[at] != '=') {
            text += form[at];
            continue;
        }
        const bool is_result = form[at++] == '=';
        const std::string_view width = width_of(form[at]);
        const std::string name =
            fmt::format("%v{}_{}", width, is_result ? most_form_operands : operand);
        text += name;
        const std::size_t offset =
            sizeof(u64) * trials * (is_result ? index : index * most_form_operands + operand++);
        if (is_result && width == "p")
            store = fmt::format("selp.b32 %t, 1, 0, {};\nst.b32 [%out+{}], %t;\n", name, offset);
        if (is_result && width != "p")
            store = fmt::format("st.b{} [%out+{}], {};\n", width, offset, name);
        if (!is_result && width == "p")
            loads += fmt::format("ld.b32 %t, [%in+{}];\nsetp.ne.b32 {}, %t, 0;\n", offset, name);
        if (!is_result && width != "p")
            loads += fmt::format("ld.b{} {}, [%in+{}];\n", width, name, offset);
    }
    return "{\n.reg .b16 %v16_<5>;\n.reg .b32 %v32_<5>, %t;\n.reg .b64 %v64_<5>, %w;\n.reg .pred "
           "%vp_<5>, %q;\n" +
           loads + text + ";\n" + store + "}\n";
}

}  // namespace

const std::vector<std::string>& all_instruction_forms() {
    static const std::vector<std::string> all = [] {
        std::vector<std::string> forms;
        for (const std::string_view pattern : patterns) expand(std::string(pattern), forms);
        return forms;
    }();
    return all;
}

bool is_approximate(std::string_view form) {
    return contains(form, ".approx") || contains(form, ".full");
}

std::vector<u64> operands_for(const std::vector<std::string>& forms, int trials) {
    std::vector<u64> operands;
    for (const std::string& form : forms) {
        std::seed_seq seed(form.begin(), form.end());
        std::mt19937_64 random(seed);
        const std::size_t end = operands.size() + std::size_t{most_form_operands} * trials;
        for (std::size_t at = 0; (at = form.find('$', at)) != std::string::npos;) {
            const char kind = form[++at];
            for (int trial = 0; trial < trials; ++trial)
                operands.push_back(awkward_operand(random, kind, contains(form, "bf16")));
        }
        operands.resize(end);
    }
    return operands;
}

std::string forms_ptx(const std::vector<std::string>& forms, int trials, bool is_uniform) {
    std::string text = ptx_kernel_start() + ".reg .b32 %trial, %lane;\nmov.u32 %trial, %ctaid.x;\n";
    if (!is_uniform) text += "mov.u32 %lane, %tid.x;\nmad.lo.u32 %trial, %trial, 32, %lane;\n";
    text += "mad.wide.u32 %in, %trial, 8, %in;\nmad.wide.u32 %out, %trial, 8, %out;\n";
    for (std::size_t i = 0; i < forms.size(); ++i) text += form_ptx(forms[i], i, trials);
    return text + "ret;\n}\n";
}

std::vector<u64> run_forms(Device& device, const std::vector<std::string>& forms,
                           const std::vector<u64>& operands, bool is_uniform) {
    const auto trials = static_cast<u32>(operands.size() / forms.size() / most_form_operands);
    const u32 threads = is_uniform ? 1 : std::min(trials, 32U);
    return run_ptx(device, forms_ptx(forms, static_cast<int>(trials), is_uniform),
                   {{trials / threads, 1, 1}, {threads, 1, 1}}, operands, forms.size() * trials);
}

}  // namespace texscope::test
