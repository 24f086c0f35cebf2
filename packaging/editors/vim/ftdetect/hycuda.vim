autocmd BufNewFile,BufRead *.hycuda setfiletype hycuda
