;; Children and grandchildren that collect the heap they inherited, while their parent goes on.
(use-modules (checks))

(define names (map number->string (iota 50000)))

(define (survives-collection?)
  (churn 50000)
  (gc)
  (churn 10000)
  (equal? (map string->number names) (iota 50000)))

(define (family-survives? generations)
  (or (zero? generations)
      (let ((child (primitive-fork)))
        (when (zero? child)
          (primitive-_exit (if (and (survives-collection?) (family-survives? (- generations 1)))
                               0
                               1)))
        (and (survives-collection?) (zero? (cdr (waitpid child)))))))

(do ((i 0 (+ i 1))) ((= i 2))
  (expect "three generations kept their data" (family-survives? 2)))
