;; Waves of threads whose data is held only by a VM stack, a fluid or an unjoined result, beside a
;; thread that is blocked throughout.
;;
;; No thread may recurse deeply. Guile 3.0.8 leaves its stack pointer stale for a moment after it
;; has moved a VM stack, and another thread's collection then sends its mark procedure astray.
(use-modules (checks) (ice-9 threads) (srfi srfi-1))

(define own (make-thread-local-fluid))

(define (descend depth seed)
  (if (zero? depth)
      (begin (churn 20000) '())
      (let* ((name (number->string (* depth seed)))
             (rest (descend (- depth 1) seed)))
        (cons (string->number name) rest))))

(define (work seed)
  (fluid-set! own (iota 100 seed))
  (let ((found (descend 25 seed)))
    (append (fluid-ref own) found)))

(define channel (pipe))
(define sleeper
  (call-with-new-thread
   (lambda ()
     (let ((held (unfold-right zero? number->string 1- 1000)))
       (read-char (car channel))
       held))))

(do ((wave 0 (+ wave 1))) ((= wave 4))
  (let ((threads (map (lambda (seed) (call-with-new-thread (lambda () (work seed))))
                      (iota 5 (+ 1 (* wave 5))))))
    (churn 40000)
    (format #t "wave ~a: ~a\n" wave (map (compose digest join-thread) threads))))

(close-port (cdr channel))
(expect "the blocked thread kept its list"
        (equal? (map string->number (join-thread sleeper)) (iota 1000 1)))
