/* The page that mk/web.mk bundles, as a C string. */
    .section .rodata
    .globl html_template
html_template:
    .incbin TEMPLATE
    .byte 0

    .section .note.GNU-stack, "", %progbits
