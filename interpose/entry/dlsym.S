/* glibc takes the scope of RTLD_NEXT and RTLD_DEFAULT from dlsym's return address. So a look-up
 * that is not ours must reach the real one by a jump, which C cannot promise.
 */
    .text
    .globl dlsym
    .type dlsym, %function
    .p2align 4
dlsym:
    .cfi_startproc
#if defined(__x86_64__)
    endbr64
    sub $24, %rsp
    .cfi_adjust_cfa_offset 24
    mov %rdi, 16(%rsp)
    mov %rsi, 8(%rsp)
    mov 24(%rsp), %rdx /* the caller */
    mov %rsp, %rcx     /* room for the answer */
    call filter_dlsym@PLT
    mov %rax, %r11
    mov (%rsp), %rax
    mov 8(%rsp), %rsi
    mov 16(%rsp), %rdi
    add $24, %rsp
    .cfi_adjust_cfa_offset -24
    test %r11, %r11
    jz 1f
    jmp *%r11
1:  ret
#elif defined(__aarch64__)
    hint #34 /* bti c */
    stp x29, x30, [sp, #-48]!
    .cfi_adjust_cfa_offset 48
    .cfi_rel_offset x29, 0
    .cfi_rel_offset x30, 8
    mov x29, sp
    stp x0, x1, [sp, #16]
    mov x2, x30     /* the caller */
    add x3, sp, #32 /* room for the answer */
    bl filter_dlsym
    mov x16, x0
    ldp x0, x1, [sp, #16]
    ldr x2, [sp, #32]
    ldp x29, x30, [sp], #48
    .cfi_adjust_cfa_offset -48
    .cfi_restore x29
    .cfi_restore x30
    cbz x16, 1f
    br x16
1:  mov x0, x2
    ret
#endif
    .cfi_endproc
    .size dlsym, . - dlsym

    .section .note.GNU-stack, "", %progbits
