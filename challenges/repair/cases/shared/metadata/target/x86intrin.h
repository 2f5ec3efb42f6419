#error "The target has no x86 intrinsics."
