;; Guardians, weak tables and weak vectors. One object in ten is kept. All of those must stay, and
;; most of the others must go: a conservative collector may hold on to a few.
(use-modules (checks) (ice-9 weak-vector) (srfi srfi-1))

(define total 20000)
(define guardian (make-guardian))
(define by-key (make-weak-key-hash-table))
(define by-value (make-weak-value-hash-table))
(define slots (make-weak-vector total #f))

(define (make-object n) (list n (number->string n)))
(define (intact? object) (equal? object (make-object (car object))))
(define (kept? object) (zero? (modulo (car object) 10)))

(define (fill register!)
  (filter-map (lambda (n)
                (let ((object (make-object n)))
                  (register! object n)
                  (and (kept? object) object)))
              (iota total)))

(define guarded (fill (lambda (object n) (guardian object))))
(define keys (fill (lambda (object n) (hashq-set! by-key object (make-object n)))))
(define vals (fill (lambda (object n) (hashv-set! by-value n object))))
(define elements (fill (lambda (object n) (weak-vector-set! slots n object))))

(do ((i 0 (+ i 1))) ((= i 5))
  (churn 40000)
  (gc))

(define returned (unfold not identity (lambda (_) (guardian)) (guardian)))
(define (size table) (length (hash-map->list cons table)))
(define (few? n) (< n (/ total 4)))

(expect "the guardian returned most objects" (few? (- total (length returned))))
(expect "it returned them intact" (every intact? returned))
(expect "it returned none that is in use" (and (not (any kept? returned)) (every intact? guarded)))
(expect "dead keys went" (few? (size by-key)))
(expect "live keys kept their values" (every (lambda (k) (equal? k (hashq-ref by-key k))) keys))
(expect "dead values went" (few? (size by-value)))
(expect "live values stayed" (every (lambda (v) (eq? v (hashv-ref by-value (car v)))) vals))
(expect "dead elements went" (few? (count (lambda (n) (weak-vector-ref slots n)) (iota total))))
(expect "live elements stayed"
        (every (lambda (e) (eq? e (weak-vector-ref slots (car e)))) elements))
