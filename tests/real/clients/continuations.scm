;; Data that only a captured stack holds: full continuations, which copy the C stack too, and
;; delimited ones.
(use-modules (checks) (ice-9 control) (srfi srfi-1))

(define (make-tree depth label)
  (if (zero? depth)
      (number->string label)
      (cons (make-tree (- depth 1) (* label 2)) (make-tree (- depth 1) (+ (* label 2) 1)))))

(define (for-each-leaf visit tree)
  (if (pair? tree)
      (begin (for-each-leaf visit (car tree)) (for-each-leaf visit (cdr tree)))
      (visit (string->number tree))))

;; A stream is #f, or a leaf and a thunk that gives the next stream.
(define (delimited-stream label)
  (reset (for-each-leaf (lambda (leaf) (shift rest (cons leaf (lambda () (rest #f)))))
                        (make-tree 8 label))
         #f))

(define (full-stream label)
  (call/cc
   (lambda (return)
     (for-each-leaf
      (lambda (leaf)
        (set! return
              (call/cc (lambda (rest) (return (cons leaf (lambda () (call/cc rest))))))))
      (make-tree 8 label))
     (return #f))))

(define (interleave streams)
  (let loop ((streams streams) (leaves '()))
    (churn 1000)
    (if (car streams)
        (loop (map-in-order (lambda (stream) ((cdr stream))) streams)
              (fold cons leaves (map car streams)))
        leaves)))

(define delimited (interleave (map-in-order delimited-stream (iota 20 1))))
(format #t "~a leaves, checksum ~a\n" (length delimited) (digest delimited))
(expect "full continuations give the same leaves"
        (equal? delimited (interleave (map-in-order full-stream (iota 20 1)))))
