;; Fills a limited heap, leaves the handler by a throw, and carries on.
(use-modules (checks))

(define names (map number->string (iota 10000)))
(define hoard (make-vector 4000 #f))

(define (runs-out? words)
  (catch 'out-of-memory
    (lambda ()
      (do ((i 0 (+ i 1))) ((= i (vector-length hoard)) #f)
        (vector-set! hoard i (make-vector words i))))
    (lambda _
      (vector-fill! hoard #f)
      #t)))

(for-each (lambda (words)
            (expect "the heap ran out" (runs-out? words))
            (churn 100000)
            (expect "and is usable again" (equal? (map string->number names) (iota 10000))))
          '(10000 200000 100000000))
