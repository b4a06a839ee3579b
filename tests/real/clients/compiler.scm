;; Guile's optimising compiler, on a module of its own library.
(use-modules (checks) (system base compile) (rnrs bytevectors))

(define code
  (call-with-input-file (%search-load-path "ice-9/q.scm")
    (lambda (port) (read-and-compile port #:to 'bytecode))))

(format #t "~a bytes, checksum ~a\n" (bytevector-length code) (digest (bytevector->u8-list code)))
