/* The style that HTML pages share, as a C string. */
    .section .rodata
    .globl page_style_sheet
page_style_sheet:
    .incbin "report/web/page.css"
    .byte 0

    .section .note.GNU-stack, "", %progbits
