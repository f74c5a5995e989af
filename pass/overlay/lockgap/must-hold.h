/* SPDX-License-Identifier: MIT */
/*
 * Included after compiler_types.h. Only sparse sees __must_hold(), and it does not
 * compile the arguments, so those have to stay text.
 */
#undef __must_hold
#undef __must_hold_shared
#define __must_hold(...) __attribute__((annotate("lockgap.must_hold:" #__VA_ARGS__)))
#define __must_hold_shared __must_hold

/* A tag goes into the debug information, where an annotation would wrap every access. */
#undef __guarded_by
#undef __pt_guarded_by
#define __guarded_by(...) __attribute__((btf_decl_tag("lockgap.guarded_by:" #__VA_ARGS__)))
#define __pt_guarded_by(...) __attribute__((btf_decl_tag("lockgap.pt_guarded_by:" #__VA_ARGS__)))
