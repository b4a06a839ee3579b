;; What the Guile programs share.
(define-module (checks)
  #:export (expect churn digest))

(define (expect claim holds?)
  (unless holds? (error "not so:" claim))
  (display claim)
  (newline))

;; Makes garbage of several sizes and kinds, which overwrites whatever was wrongly reclaimed.
(define (churn rounds)
  (let loop ((i 0) (last #f))
    (if (< i rounds)
        (loop (+ i 1) (list (make-vector (modulo i 24) i) (number->string i) (* i 0.5)))
        last)))

(define (digest numbers)
  (let loop ((numbers numbers) (sum 0))
    (if (null? numbers)
        sum
        (loop (cdr numbers) (modulo (+ (* sum 31) (car numbers)) 1000000007)))))
