// The polynomials of the math functions. Written by tools/math/fit.py: do not edit.
#ifndef DAVIT_NUMERIC_MATH_POLYNOMIALS_HPP
#define DAVIT_NUMERIC_MATH_POLYNOMIALS_HPP

#include <davit/numeric/math/number.hpp>

namespace davit::numeric::math::detail {

/// (e^x - 1 - x) / x^2.
template <class N>
DAVIT_NUMERIC N exp_tail(N x) {
  if constexpr (N::is_f32)
    return horner(x, 0x1.fffffcp-2, 0x1.555492p-3, 0x1.5558aep-5, 0x1.12399ep-7, 0x1.6a5014p-10);
  else
    return horner(x, 0x1.000000000000ap-1, 0x1.5555555555504p-3, 0x1.555555555069dp-5,
                  0x1.1111111125607p-7, 0x1.6c16c18482c7cp-10, 0x1.a01a013685eb4p-13,
                  0x1.a01999348a5aep-16, 0x1.71df0b015ac23p-19, 0x1.28ae2c0a1f6a2p-22,
                  0x1.ada8362dcee37p-26);
}

/// (e^x - 1 - x) / x^2, for a result that may be small.
template <class N>
DAVIT_NUMERIC N expm1_tail(N x) {
  if constexpr (N::is_f32)
    return horner(x, 0x1.fffffep-2, 0x1.5554bp-3, 0x1.55571ap-5, 0x1.1227b6p-7, 0x1.6b6f1ep-10);
  else
    return horner(x, 0x1.0000000000005p-1, 0x1.555555555554p-3, 0x1.55555555520f4p-5,
                  0x1.11111111173ecp-7, 0x1.6c16c17f3984bp-10, 0x1.a01a017ee16f2p-13,
                  0x1.a019a67850e49p-16, 0x1.71de716037548p-19, 0x1.28a2bff8768d9p-22,
                  0x1.ae908fb34f747p-26);
}

/// (2^x - 1) / x.
template <class N>
DAVIT_NUMERIC N exp2_slope(N x) {
  if constexpr (N::is_f32)
    return horner(x, 0x1.62e43p-1, 0x1.ebfbdcp-3, 0x1.c6af7cp-5, 0x1.3b2ddap-7, 0x1.5f087ap-10,
                  0x1.417268p-13);
  else
    return horner(x, 0x1.62e42fefa39efp-1, 0x1.ebfbdff82c5a4p-3, 0x1.c6b08d704a131p-5,
                  0x1.3b2ab6fba019dp-7, 0x1.5d87fe789dcc9p-10, 0x1.4309130ec44dfp-13,
                  0x1.ffcbfc6931de4p-17, 0x1.62bfc7c816c89p-20, 0x1.b5251f391f0acp-24,
                  0x1.e61b0fc6b64f1p-28, 0x1.e975e4a332bffp-32);
}

/// (sinh(r) - r) / r^3, where x = r^2.
template <class N>
DAVIT_NUMERIC N sinh_tail(N x) {
  if constexpr (N::is_f32)
    return horner(x, 0x1.5554bp-3, 0x1.1227b8p-7);
  else
    return horner(x, 0x1.5555555555559p-3, 0x1.111111110f647p-7, 0x1.a01a01b00ca33p-13,
                  0x1.71ddf7f16e19ap-19, 0x1.af5f6a6c1966p-26);
}

/// (cosh(r) - 1) / r^2, where x = r^2.
template <class N>
DAVIT_NUMERIC N cosh_tail(N x) {
  if constexpr (N::is_f32)
    return horner(x, 0x1p-1, 0x1.5554e6p-5, 0x1.6d4f22p-10);
  else
    return horner(x, 0x1.000000000000bp-1, 0x1.5555555550209p-5, 0x1.6c16c1855bf45p-10,
                  0x1.a019972ef4fe7p-16, 0x1.28afd9f064852p-22);
}

/// (tanh(r) - r) / r^3, where x = r^2.
template <class N>
DAVIT_NUMERIC N tanh_tail(N x) {
  if constexpr (N::is_f32)
    return horner(x, -0x1.555504p-2, 0x1.10fdap-3, -0x1.b70d94p-5, 0x1.4ad648p-6, -0x1.56fc3p-8);
  else
    return horner(x, -0x1.5555555555538p-2, 0x1.111111110ef9ep-3, -0x1.ba1ba1b872ac4p-5,
                  0x1.664f482e12aa4p-6, -0x1.226e2b754ea2ap-7, 0x1.d6d2556f9ec27p-9,
                  -0x1.7d905e26578f4p-10, 0x1.34b0209be3fdbp-11, -0x1.ed700f3c9724ep-13,
                  0x1.745d50f4ea34bp-14, -0x1.cf38ed9cb10f7p-16, 0x1.4f5678077855dp-18);
}

/// (e^2x - 1) / x, as closely as tanh needs it.
template <class N>
DAVIT_NUMERIC N tanh_slope(N x) {
  if constexpr (N::is_f32)
    return horner(x, 0x1.fffff6p+0, 0x1.fffdc4p+0, 0x1.555a7ep+0, 0x1.573afap-1, 0x1.0fa1bcp-2);
  else
    return horner(x, 0x1p+1, 0x1.000000000000ap+1, 0x1.5555555555504p+0, 0x1.555555555069dp-1,
                  0x1.1111111125607p-2, 0x1.6c16c18482c7cp-4, 0x1.a01a013685eb4p-6,
                  0x1.a01999348a5aep-8, 0x1.71df0b015ac23p-10, 0x1.28ae2c0a1f6a2p-12,
                  0x1.ada8362dcee37p-15);
}

/// (log(1 + x) - x) / x^2 for f32; for f64, 2 (atanh(s) - s) / s^3, where x = s^2.
template <class N>
DAVIT_NUMERIC N log_tail(N x) {
  if constexpr (N::is_f32)
    return horner(x, -0x1.fffffap-2, 0x1.5556f2p-2, -0x1.0004aep-2, 0x1.98d33p-3, -0x1.535ab2p-3,
                  0x1.317ef8p-3, -0x1.2510ccp-3, 0x1.66017ep-4);
  else
    return horner(x, 0x1.5555555555592p-1, 0x1.999999997ff1fp-2, 0x1.24924941e11b3p-2,
                  0x1.c71c521450f35p-3, 0x1.74663cf8d3779p-3, 0x1.39a1e673dcc27p-3,
                  0x1.2f03dd78c9f82p-3);
}

/// 2 (atanh(s) - s - s^3 / 3) / s^5, where x = s^2.
template <class N>
DAVIT_NUMERIC N wide_log_tail(N x) {
  if constexpr (N::is_f32)
    return horner(x, 0x1.999ap-2, 0x1.24528p-2, 0x1.dfa10cp-3);
  else
    return horner(x, 0x1.9999999999b3p-2, 0x1.2492492457d64p-2, 0x1.c71c722d660b3p-3,
                  0x1.745ce9e359813p-3, 0x1.3b1eec1113461p-3, 0x1.0f7fe88af1a0ep-3,
                  0x1.0e42baaf7f07p-3);
}

/// (sin(r) - r) / r^3, where x = r^2.
template <class N>
DAVIT_NUMERIC N sin_tail(N x) {
  if constexpr (N::is_f32)
    return horner(x, -0x1.555544p-3, 0x1.1106d2p-7, -0x1.99225ep-13);
  else
    return horner(x, -0x1.5555555555549p-3, 0x1.111111110f886p-7, -0x1.a01a019c104f8p-13,
                  0x1.71de3575553cfp-19, -0x1.ae5e63cf88f53p-26, 0x1.5d92360630dbcp-33);
}

/// (cos(r) - 1) / r^2, where x = r^2.
template <class N>
DAVIT_NUMERIC N cos_tail(N x) {
  if constexpr (N::is_f32)
    return horner(x, -0x1p-1, 0x1.55554ap-5, -0x1.6c0c1cp-10, 0x1.99e23ap-16);
  else
    return horner(x, -0x1p-1, 0x1.555555555554bp-5, -0x1.6c16c16c1501ap-10, 0x1.a01a019c8fdf4p-16,
                  -0x1.27e4f7f22e0d5p-22, 0x1.1ee9dc413172dp-29, -0x1.8fa6c17b60befp-37);
}

/// (tan(r) - r) / r^3, where x = r^2.
template <class N>
DAVIT_NUMERIC N tan_tail(N x) {
  if constexpr (N::is_f32)
    return horner(x, 0x1.5554d4p-2, 0x1.11300ap-3, 0x1.b53c7p-5, 0x1.92861p-6, 0x1.7b5b48p-9,
                  0x1.37fd9p-7);
  else
    return horner(x, 0x1.55555555554f2p-2, 0x1.11111111182c1p-3, 0x1.ba1ba1b46c7c3p-5,
                  0x1.664f49a838d22p-6, 0x1.226e126032b3cp-7, 0x1.d6d932ea2d74fp-9,
                  0x1.7d5b66401b1fcp-10, 0x1.37fa3a6db83e4p-11, 0x1.d274790afea1bp-13,
                  0x1.1e2181e31ccdcp-13, -0x1.b8a3302b7ae92p-16, 0x1.76b95846ee57p-14,
                  -0x1.77f3c9771c35ep-15, 0x1.5dc9e3ac15492p-16);
}

/// (asin(r) - r) / r^3, where x = r^2.
template <class N>
DAVIT_NUMERIC N asin_tail(N x) {
  if constexpr (N::is_f32)
    return horner(x, 0x1.555674p-3, 0x1.32cabap-4, 0x1.79eaa8p-5, 0x1.57091ep-6, 0x1.85d7f8p-5);
  else
    return horner(x, 0x1.55555555556bep-3, 0x1.3333333304618p-4, 0x1.6db6db8fac9ap-5,
                  0x1.f1c7100f2b408p-6, 0x1.6e8cf70eac773p-6, 0x1.1c3767e95fab1p-6,
                  0x1.cbc1bae0bc851p-7, 0x1.68f4a4832d586p-7, 0x1.a36d63368964ep-7,
                  -0x1.c5e7693eafecp-9, 0x1.382b5590885b2p-5, -0x1.5edb9a9b086eep-5,
                  0x1.74938c31c4b72p-5);
}

/// (atan(r) - r) / r^3, where x = r^2.
template <class N>
DAVIT_NUMERIC N atan_tail(N x) {
  if constexpr (N::is_f32)
    return horner(x, -0x1.5554dcp-2, 0x1.9978ecp-3, -0x1.230a96p-3, 0x1.b4dedcp-4, -0x1.355188p-4,
                  0x1.61f12ap-5, -0x1.0c1c0ep-6, 0x1.7eb184p-9);
  else
    return horner(
        x, -0x1.555555555544bp-2, 0x1.9999999984024p-3, -0x1.2492491f9f7fcp-3, 0x1.c71c709d9fa88p-4,
        -0x1.745d022a0a28fp-4, 0x1.3b12b2a497196p-4, -0x1.11089b2afa1a2p-4, 0x1.e17804913ad24p-5,
        -0x1.ad3273a035b98p-5, 0x1.7ee32a1053fecp-5, -0x1.4f435c9fdc93cp-5, 0x1.1712d2f900bf5p-5,
        -0x1.a71eac84638c4p-6, 0x1.1624397a9417fp-6, -0x1.2ceb63c6f0494p-7, 0x1.f952a3caea037p-9,
        -0x1.3116d905e0638p-10, 0x1.d397e02f02af2p-13, -0x1.53c85d3f0374ep-16);
}

/// erf(a) / a - 1, where x = a^2.
template <class N>
DAVIT_NUMERIC N erf_tail(N x) {
  if constexpr (N::is_f32)
    return horner(x, 0x1.06eba8p-3, -0x1.81274p-2, 0x1.ce2d4ap-4, -0x1.b7fde6p-6, 0x1.54279p-8,
                  -0x1.a4d5dap-11, 0x1.4b988ep-14);
  else
    return horner(x, 0x1.06eba8214db69p-3, -0x1.812746b0379e6p-2, 0x1.ce2f21a041f34p-4,
                  -0x1.b82ce31232fbep-6, 0x1.565bccff295d6p-8, -0x1.c02db1034cee8p-11,
                  0x1.f9a2cae77fc0ep-14, -0x1.f4cb2d0d22261p-17, 0x1.b987a75f35939p-20,
                  -0x1.5c3321c4050e2p-23, 0x1.d8349af3e586dp-27, -0x1.aebd900f2a507p-31);
}

/// log2(erfc(1 + x)).
template <class N>
DAVIT_NUMERIC N erf_exponent(N x) {
  if constexpr (N::is_f32)
    return horner(x, -0x1.558eaep+1, -0x1.e752d2p+1, -0x1.376cbap+0, -0x1.e53034p-5, 0x1.abeaccp-7,
                  -0x1.b634b8p-10);
  else
    return horner(x, -0x1.558eada6637f3p+1, -0x1.e75328fe78bbbp+1, -0x1.37627e9b612fcp+0,
                  -0x1.eb31367b9e088p-5, 0x1.da576244464e2p-7, -0x1.7603ab28250a8p-9,
                  0x1.66fba827dae29p-12, 0x1.3ec4a0f6a8b9ap-15, -0x1.4a3224761eecdp-15,
                  0x1.d9f6a61755742p-17, -0x1.b4787f88e3b7cp-19, 0x1.caa8aa4bc0666p-22,
                  0x1.9d953c39aee63p-27, -0x1.5a8b790cad554p-26, 0x1.3ff031221b60ap-28,
                  -0x1.2222a6254ab3ap-31, 0x1.bdc1cfcda06a4p-36);
}

/// (a + k) erfc(a) e^(a^2), where x = (a - k) / (a + k) and k is 2 for f32, 4 for f64.
template <class N>
DAVIT_NUMERIC N erfc_factor(N x) {
  if constexpr (N::is_f32)
    return horner(x, 0x1.058672p+0, -0x1.5fd38cp-1, 0x1.1e2dbep-2, -0x1.2a7d8p-5, -0x1.604a18p-6,
                  0x1.a5f466p-8, 0x1.8eac2ep-9, -0x1.7f43e2p-11, -0x1.152cp-11, -0x1.77b846p-15);
  else
    return horner(
        x, 0x1.18932bf08e154p+0, -0x1.f3fe31ecb49cp-1, 0x1.8be202d26c757p-1, -0x1.14eacb1ad027ap-1,
        0x1.52cac2370e5b1p-2, -0x1.645fd8a4c433ep-3, 0x1.38dbd2c965a7ep-4, -0x1.b00c05279f16ap-6,
        0x1.908f46d19e293p-8, -0x1.269b5d488aa09p-12, -0x1.dd282700a4947p-12, 0x1.72ce296fc2bd8p-13,
        -0x1.e81eb16e8257dp-19, -0x1.3c7d9c862797cp-16, 0x1.3b42fc476e0e6p-18,
        0x1.806ffbbf2b97cp-20, -0x1.c8503ae3b39f1p-21, -0x1.74ff910b4677bp-24, 0x1.0d73df575a0cp-23,
        0x1.537bb8b5b37dep-27, -0x1.e8bf30fc83c9cp-27, -0x1.933e402fa2a7ep-29);
}

/// erfinv(y) / y, where -log(1 - y^2) is x for f32, x + 2 for f64.
template <class N>
DAVIT_NUMERIC N erfinv_center(N x) {
  if constexpr (N::is_f32)
    return horner(x, 0x1.c5bf8ap-1, 0x1.db298p-3, 0x1.7a9f18p-7, -0x1.339c66p-9, -0x1.df572p-14,
                  0x1.350ae8p-15, 0x1.bcd4a4p-18, -0x1.4ff474p-19, 0x1.29ecb8p-22, -0x1.848952p-27);
  else
    return horner(x, 0x1.60912d150286bp+0, 0x1.ff8666bb1460ep-3, -0x1.01f7f04aa3eb6p-9,
                  -0x1.bb9627a1f3e3bp-10, 0x1.c4dab7c5fbd4bp-13, 0x1.fcca0b3c61f78p-18,
                  -0x1.471ec4d99994dp-18, 0x1.545096ee4be2cp-22, 0x1.289ea4094e2e4p-24,
                  -0x1.bb1a93ae09236p-27, -0x1.19d84647feb4fp-32, 0x1.432637b01656cp-32,
                  -0x1.7576b3f65290bp-36, -0x1.30572156a6b2p-38, 0x1.da94b75b1cde6p-41,
                  0x1.1db904634bf93p-46, -0x1.5867388d10951p-46, 0x1.9debf837a3205p-50,
                  0x1.fbb6439049854p-53, -0x1.a090696bd3486p-55, 0x1.5dc6dd3014343p-59);
}

/// erfinv(y) / y, where sqrt(-log(1 - y^2)) is x + 3 for f32, x + 4 for f64.
template <class N>
DAVIT_NUMERIC N erfinv_edge(N x) {
  if constexpr (N::is_f32)
    return horner(x, 0x1.6a9efcp+1, 0x1.006dcap+0, 0x1.358186p-7, -0x1.f4c504p-8, 0x1.748a54p-8,
                  -0x1.d570cap-9, 0x1.8776eap-10, -0x1.5b4b7ap-14, -0x1.4c443cp-12, 0x1.128df2p-13);
  else
    return horner(x, 0x1.eb7e0914cbf1bp+1, 0x1.026e265c38c41p+0, 0x1.4a42eb3d7c646p-10,
                  -0x1.c79a1b1169264p-11, 0x1.508bb6b5e149dp-12, -0x1.ee5c5b21fce2bp-14,
                  0x1.d30909d3d1037p-15, -0x1.110ad54765616p-15, 0x1.3944109b94072p-16,
                  -0x1.29f3766dbf217p-17, 0x1.94a442788f783p-19, -0x1.be68d8ed5b5b1p-22,
                  -0x1.270c5d9734efbp-22, 0x1.00a368b94bfb4p-22, -0x1.923eb96f71881p-24,
                  0x1.02ceb82bcc8edp-26, 0x1.7b25daedeabb7p-28, -0x1.46f691c805629p-28,
                  0x1.9fc0c0de0ae45p-30, -0x1.d2c7f4ddec7bcp-34, -0x1.a8330b5d4c679p-34,
                  0x1.4a02d1a906b26p-35, -0x1.8ad02aa9d565dp-37, 0x1.7c787489eb52cp-38,
                  -0x1.60697e91953b4p-41, -0x1.fd84f7e525a01p-41, 0x1.8f0251d6fcd03p-42,
                  0x1.37233e84eb454p-48, -0x1.8fae79da671bap-46, 0x1.b905f6beea0d4p-49);
}

/// (lgamma(2 + x) - (1 - Euler's constant) x) / x^2.
template <class N>
DAVIT_NUMERIC N lgamma_tail(N x) {
  if constexpr (N::is_f32)
    return horner(x, 0x1.4a34ccp-2, -0x1.13dff8p-4, 0x1.51349p-6, -0x1.e4162ap-8, 0x1.798c0ap-9,
                  -0x1.3629d2p-10, 0x1.29553p-11, -0x1.0fd376p-12);
  else
    return horner(x, 0x1.4a34cc4a60fa7p-2, -0x1.13e001a55756fp-4, 0x1.51322ac7d79ffp-6,
                  -0x1.e404fc21d882dp-8, 0x1.7add6eaefe585p-9, -0x1.38ac5bfb77c7cp-10,
                  0x1.0b36aef5f2fbp-11, -0x1.d3fd6bb3d955bp-13, 0x1.a127f63ec7fb2p-14,
                  -0x1.78d8c8688c3cp-15, 0x1.5803f65cc5a5fp-16, -0x1.3d50e50efe4d7p-17,
                  0x1.2670ec6f7475ap-18, -0x1.08d2593a72b64p-19, 0x1.ea95a9434cd3bp-21,
                  -0x1.38b08f3a1dd54p-21, 0x1.317e3e36ef9d7p-22);
}

/// a (lgamma(a) - (a - 1/2) log(a) + a - log(2 pi) / 2), where x = 1 / a^2.
template <class N>
DAVIT_NUMERIC N stirling_tail(N x) {
  if constexpr (N::is_f32)
    return horner(x, 0x1.5554cep-4, -0x1.6a098cp-9, 0x1.4dcf5ap-11);
  else
    return horner(x, 0x1.5555555554b4bp-4, -0x1.6c16c15487cdp-9, 0x1.a019d85b177dep-11,
                  -0x1.380a0009ec2f1p-11, 0x1.b7fbad299298dp-11, -0x1.e6a4caad05a8dp-10,
                  0x1.6009dbd83a5b1p-8, -0x1.0a9edf479502dp-6, 0x1.52a608ece93cep-5,
                  -0x1.228c1f6f4adf1p-4, 0x1.e019abdf9a4b2p-5);
}

/// (sin(pi d) / pi - d) / d^3, where x = d^2.
template <class N>
DAVIT_NUMERIC N sinpi_tail(N x) {
  if constexpr (N::is_f32)
    return horner(x, -0x1.a51a5ap+0, 0x1.9f993cp-1, -0x1.8607dp-3, 0x1.950198p-6);
  else
    return horner(x, -0x1.a51a6625307d3p+0, 0x1.9f9cb402bc429p-1, -0x1.86a8e4720a1dcp-3,
                  0x1.ac6805cc89aa3p-6, -0x1.33816997c039p-9, 0x1.3746a186a9e13p-13,
                  -0x1.d3e6a46a53be3p-18, 0x1.07438071b74cap-22);
}

} // namespace davit::numeric::math::detail

#endif
