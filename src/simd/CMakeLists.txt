kinema_module(simd USES core LINKS PkgConfig::Highway)

# Highway includes each file again for every instruction set, so files cannot be merged.
set_target_properties(kinema_simd PROPERTIES UNITY_BUILD OFF)
# Kernels need four lanes, so the portable target is 128 bits wide and never a single lane.
target_compile_definitions(kinema_simd PUBLIC HWY_BROKEN_EMU128=0 "HWY_DISABLED_TARGETS=HWY_SSSE3")
# Kernels rely on short loops of constant length being unrolled.
target_compile_options(kinema_simd PRIVATE $<$<CONFIG:Release>:-O3>)
